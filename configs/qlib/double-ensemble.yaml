# DoubleEnsemble on Alpha158: three boostings of 28 trees, under qlib's protocol. Add a market: see docs/qlib.md.
include: [../protocols/qlib.yaml, ../factors/alpha158.yaml]
features: {scale: none}
label: {within_day: zscore}
models:
  double-ensemble:
    use: classical/double-ensemble
    output: return
    clip: 0
    trees: 28
    patience: 0
    learning_rate: 0.2
    leaves: 210
    depth: 8
    feature_share: 0.8879
    l1: 205.6999
    l2: 580.9768
