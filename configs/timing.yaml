# Market timing: one symbol, held long, short or not at all, with all the capital.
#   bt run timing.yaml --set market.path=SPY.csv
# To pick one symbol from a folder, add --set market.symbols=SPY
name: timing
include: [costs/flat.yaml]
# One symbol gives few samples, so the nets are small and averaged over seeds, and more calls are kept.
models:
  cnn1: {use: tacnn/cnn, filter_days: 1, hidden: [16], batch: 64, epochs: 50, patience: 5, seeds: 4}
  dense: {use: mlp/mlp, hidden: [16], batch: 64, epochs: 50, patience: 5, seeds: 4}
ensemble: {use: mean}
split: {use: walk-forward, test: 1y, validation: 0.2}
threshold: {keep: 0.25}
