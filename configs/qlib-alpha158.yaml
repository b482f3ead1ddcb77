# qlib's benchmark of LightGBM on Alpha158, with that benchmark's parameters. Add a market: see docs/qlib.md.
include: [protocols/qlib.yaml, factors/alpha158.yaml]
features: {scale: none}
label: {within_day: zscore}
models:
  boosting:
    use: classical/boosting
    output: return
    clip: 0
    trees: 1000
    patience: 50
    min_trees: 1
    learning_rate: 0.2
    leaves: 210
    depth: 8
    feature_share: 0.8879
    l1: 205.6999
    l2: 580.9768
