# For real prices, add --set market.path=FOLDER.
name: pytorch-net
plugins:
  torch: {command: [python3, plugin.py]}
market:
  synthetic: {symbols: 50, bars: 2000}
features: {window: 5}
split: {use: holdout}
models:
  net: {use: torch/net}
threshold: {keep: 0.1}
