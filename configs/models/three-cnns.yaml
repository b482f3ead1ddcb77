# Ghoshal and Roberts' ensemble: CNNs with filters of one, two and three days, averaged.
models:
  cnn1: {use: tacnn/cnn, filter_days: 1}
  cnn2: {use: tacnn/cnn, filter_days: 2}
  cnn3: {use: tacnn/cnn, filter_days: 3}
ensemble: {use: mean, of: [cnn1, cnn2, cnn3]}
