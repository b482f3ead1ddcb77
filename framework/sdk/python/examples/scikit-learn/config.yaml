# For real prices, add --set market.path=FOLDER.
name: scikit-learn
plugins:
  sk: {command: [python3, plugin.py]}
market:
  synthetic: {symbols: 50, bars: 2000}
features: {window: 5, encoding: returns}
split: {use: holdout}
models:
  boosting: {use: sk/boosting, max_iter: 50}
  ridge: {use: sk/ridge, ridge__alpha: 10}
threshold: {keep: 0.1}
