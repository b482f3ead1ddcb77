# Two layers of 64 GRUs on 60 bars of prices and volumes, under qlib's protocol. Add a market: see docs/qlib.md.
include: [../protocols/qlib.yaml]
features: {window: 60, encoding: returns, add: [volume]}
models:
  gru:
    {use: rnn/gru, output: return, units: 64, layers: 2, hidden: [], batch: 800, epochs: 8, averaging: 1, stop_by: ic}
