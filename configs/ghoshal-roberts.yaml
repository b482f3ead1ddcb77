# Ghoshal and Roberts (2020): their benchmark table, their thresholded table and their cost table.
#   bt run ghoshal-roberts.yaml --set market.path=FOLDER
# Their protocol flatters, and the run says how. For honest figures, see walk-forward.yaml.
name: ghoshal-roberts
include: [models/three-cnns.yaml, protocols/ghoshal-roberts.yaml, costs/free.yaml]
models:
  mlp: {use: mlp/mlp}
  chartist-mlp1: {use: tacnn/chartist-mlp, filter_days: 1}
  chartist-mlp2: {use: tacnn/chartist-mlp, filter_days: 2}
  chartist-mlp3: {use: tacnn/chartist-mlp, filter_days: 3}
  chartist: {use: tacnn/chartist}
  lstm: {use: rnn/lstm}
  gru: {use: rnn/gru}
  ar1: {use: classical/ar, order: 1}
  ar5: {use: classical/ar, order: 5}
  buy-and-hold: {use: classical/buy-and-hold}
  # Scoring 1.3 million samples against each training sample is the slow part, so these get few.
  knn10: {use: classical/knn, k: 10, train_samples: 10000}
  knn100: {use: classical/knn, k: 100, train_samples: 10000}
  svm-linear: {use: classical/svm-linear}
  svm-rbf: {use: classical/svm-rbf}
  forest10: {use: classical/forest, trees: 10}
  forest50: {use: classical/forest, trees: 50}
strategy: {use: unit-stake}
report:
  tables: [classification, calls, curve, costs]
  # Costs a side, so that round trips cost 0%, 0.1%, 0.25% and their break-even of 0.35%.
  sweep_bps: [0, 5, 12.5, 17.5]
  beside: {use: equal-weight}
