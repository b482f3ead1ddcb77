# Retrain each year on the five years before it.
split: {use: walk-forward, test: 1y, train: 5y}
