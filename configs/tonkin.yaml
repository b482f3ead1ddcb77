# Tonkin, Gepp, Harris and Vanstone (2023): does an architecture chosen on one market suit another?
#   bt compare tonkin.yaml --market us.yaml --market au.yaml
# A market file can be as short as `market: {path: FOLDER}`. Each market searches on its own validation part, and
# is then retrained with the other's choice. The fills are theirs, which flatter, and the run says so.
name: tonkin
include: [costs/free.yaml]
market: {from: 1994-01-01, to: 2015-12-31}
split: {use: holdout, test_from: 2005-01-01, validation: 0.2}
models:
  # Ghoshal and Roberts' own design, as it was validated on US stocks.
  fixed-cnn: {use: tacnn/cnn}
  cnn:
    use: tacnn/cnn
    search: {filter_days: [1, 3], filters: [2, 8], hidden: [[16], [64, 64]]}
  lstm:
    use: rnn/lstm
    search: {units: [4, 8], hidden: [[16], [64, 64]]}
threshold: {keep: 0.01, from: train}
strategy: {use: equal-weight, max_weight: 1}
execution: {timing: same-close}
compare: {transfer: [architecture]}
