# A synthetic market with a planted candlestick effect. It needs no data.
# With --set market.synthetic.effect=0 there is nothing to find, and the run should say so.
name: demo
include: [models/three-cnns.yaml]
market:
  synthetic: {symbols: 60, bars: 2340}
split: {use: walk-forward, test_from: 2016-01-01}
threshold: {keep: 0.05}
