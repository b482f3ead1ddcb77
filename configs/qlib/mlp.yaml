# An MLP on Alpha158, under qlib's protocol. Add a market: see docs/qlib.md.
include: [../protocols/qlib.yaml, ../factors/alpha158.yaml]
models:
  mlp: {use: mlp/mlp, output: return, hidden: [256], dropout: 0.05, batch: 4096, learning_rate: 0.002, stop_by: ic}
