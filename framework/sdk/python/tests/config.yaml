plugins:
  py: {command: [python3, plugin.py]}
market:
  synthetic: {symbols: 20, bars: 300}
split: {use: holdout}
models:
  m: {use: py/rank}
