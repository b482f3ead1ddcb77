# The best ensemble found for qlib's benchmark, chosen on the years to 2016. Add a market: see docs/qlib.md.
include: [../protocols/qlib.yaml, ../factors/short-term.yaml, ../factors/alpha158.yaml]
name: qlib-best
searched: {until: 2016-12-31, trials: 35}
label: {within_day: zscore}
models:
  trees:
    use: classical/boosting
    output: return
    trees: 500
    learning_rate: 0.02
    leaves: 63
    min_leaf: 300
    feature_share: 0.15
    patience: 0
  mlp:
    use: mlp/mlp
    seeds: 2
    output: return
    loss: correlation
    hidden: [128, 64]
    dropout: 0.3
    epochs: 8
    patience: 0
    averaging: 2
    weight_decay: 0.1
  gru:
    use: rnn/gru
    seeds: 2
    output: return
    loss: correlation
    units: 32
    hidden: [32]
    dropout: 0.1
    epochs: 16
    patience: 0
    averaging: 4
    weight_decay: 0.1
    features:
      window: 15
      # The bars' own sizes, which did better than their ranks, and a few slower factors.
      formulas:
        bar_move: _move
        bar_night: _night
        bar_day: _day
        bar_upper: _upper
        bar_lower: _lower
        bar_range: _range
        bar_position: _position
        bar_busy: _busy
        bar_surprise: surprise
        bar_limit: limit
        bar_market: market
        slow_beta: beta
        slow_risk: risk
        slow_traded: traded
        slow_own: own20
        slow_high: high240
        ma5: MA5
        ma20: MA20
        ma60: MA60
        rsv10: RSV10
        vma5: VMA5
        std20: STD20
        corr10: CORR10
        resi10: RESI10
ensemble: {use: mean}
