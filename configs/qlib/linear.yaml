# Linear models on Alpha158, under qlib's protocol. Add a market: see docs/qlib.md.
include: [../protocols/qlib.yaml, ../factors/alpha158.yaml]
models:
  ridge: {use: classical/ridge}
  lasso: {use: classical/lasso}
