# Nets that see each day's stocks together, on Alpha158 under qlib's protocol. Add a market: see docs/qlib.md.
include: [../protocols/qlib.yaml, ../factors/alpha158.yaml]
models:
  mixer:
    {use: wholeday/mixer, output: return, loss: correlation, units: 64, dropout: 0.2, averaging: 2, stop_by: ic}
  attention:
    {use: wholeday/attention, output: return, loss: correlation, units: 64, dropout: 0.2, averaging: 2, stop_by: ic}
