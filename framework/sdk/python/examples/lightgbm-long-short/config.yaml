# Each day, buy the tenth of the stocks with the best predicted 5-day returns, and short the worst tenth.
# For real prices, add --set market.path=FOLDER.
name: lightgbm-long-short
plugins:
  lgb: {command: [python3, plugin.py]}
market:
  synthetic: {symbols: 50, bars: 2000}
features:
  window: 3
  encoding: returns
  add: [position, week, month, volatility, market]
  ranks: [return, month, rsi]
label: {horizon: 5, timing: next-open, boundary: day-median}
split: {use: walk-forward, test: 2y}
models:
  lightgbm: {use: lgb/returns}
threshold: {keep: 0.2}
strategy: {use: long-short, quantile: 0.1}
