# The best Sharpe ratio after costs that was found in prices and volumes; docs/recipe.md says how, and what it did
# afterwards. It names no market. It needs daily bars with volumes, a few dozen symbols, and some years to train on.
#   bt run net.yaml --set market.path=FOLDER --set market.membership=FILE
# It is market-neutral. For long only, add --set strategy.long_only=true, and the index as market.benchmark.
name: net
# It was chosen from about 160 variants, on the US to 2013-07, India to 2017-03, China to 2017-09 and Australia to
# 2021-05. A test that starts by the last of those is a caveat, and cannot show an edge.
searched: {until: 2021-05-31, trials: 160}

features:
  encoding: none
  formulas:
    # A stock's move, less the market's, less that of the stocks that move like it, in units of its own risk.
    _move: Clip(Return($close, 1), -0.25, 0.25)
    _market: Universe(_move)
    _beta: IfMissing(0.3 + 0.7 * Clip(Beta(_move, _market, 250), 0, 3), 1)
    _own: _move - _beta * _market
    _industry: IfMissing(0.5 * PeerMean(_own, 250, 5) + 0.5 * PeerMean(_own, 250, 25), 0)
    _peers: _industry * IfMissing(0.5 + 0.5 * Clip(Beta(_own, _industry, 250), 0, 2.5), 1)
    _alone: _own - _peers
    _risk: Std(_alone, 120)
    _shock: Clip(_alone / Ref(_risk, 1), -4, 4)

    _night: CSDemean(Clip($open / Ref($close, 1) - 1, -0.25, 0.25))
    _day: CSDemean(Clip($close / $open - 1, -0.25, 0.25))
    _range: $high / $low - 1
    _position: ($close - $low) / ($high - $low + 1e-12) - 0.5
    _busy: CSDemean(Log(($volume + 1) / (Med($volume, 60) + 1)))
    # A move on heavy volume is more often news, which does not come back.
    _loud: _shock * (_busy > 0.6)
    _quiet: _shock - _loud
    _wild: Rank(_range, 120) > 0.7
    _month: Sum(_own, 21)

    _beta_rank: CSRankNorm(_beta)
    _risk_rank: CSRankNorm(_risk)
    _year_rank: CSRankNorm(Ref(Mean(_shock, 230), 21))
    _peers21: CSRankNorm(Sum(_peers, 21))
    _peers250: CSRankNorm(Mean(_peers, 250))

    _next5: Ref(Sum(_shock, 5), -6)
    _next10: Ref(Sum(_shock, 10), -11)

# The nets learn the shocks of the next two weeks, with the first counted twice. Industries and styles are taken out,
# since they move together and leave too few independent examples.
label:
  formula: CSResidual(_next5 + _next10, _beta_rank, _risk_rank, _peers21, _peers250)
  timing: next-open
  horizon: 10
  within_day: zscore

# With a fixed number of epochs there is nothing to validate, so the latest years are trained on too.
split: {test: 2y, train: 12y, validation: 0}
threshold: {alpha: 0}

models:
  # One net reads the last month, bar by bar.
  path:
    use: rnn/gru
    output: return
    loss: correlation
    units: 32
    hidden: [32]
    dropout: 0.1
    epochs: 8
    patience: 0
    averaging: 2
    weight_decay: 0.1
    seeds: 3
    features:
      window: 20
      formulas:
        shock: _shock
        night: Clip(_night / Ref(_risk, 1), -4, 4)
        peers: Clip(_peers / Ref(_risk, 1), -4, 4)
        market: Clip(_market / Std(_market, 250), -4, 4)
        busy: Clip(_busy, -2, 2)
        range: Log((_range + 0.001) / Mean(_range + 0.001, 60))
        position: CSDemean(_position)
        upper: CSDemean(($high - Greater($open, $close)) / ($high - $low + 1e-12))
        risk: _risk_rank
        year: _year_rank

  # The other reads factors of up to three years, each ranked within the day. Size and dividends are left out,
  # since survivorship makes them look better than they were.
  factors:
    use: mlp/mlp
    output: return
    loss: correlation
    hidden: [64, 32]
    dropout: 0.3
    epochs: 6
    patience: 0
    averaging: 2
    weight_decay: 0.1
    seeds: 4
    features:
      window: 1
      formulas:
        # Reversal
        alone1: CSRankNorm(_shock)
        alone5: CSRankNorm(Sum(_shock, 5))
        alone21: CSRankNorm(Sum(_shock, 21))
        alone63: CSRankNorm(Sum(_shock, 63))
        own5: CSRankNorm(Sum(_own, 5))
        own21: CSRankNorm(_month)
        quiet5: CSRankNorm(Sum(_quiet, 5))
        quiet21: CSRankNorm(Sum(_quiet, 21))
        quiet63: CSRankNorm(Sum(_quiet, 63))
        wild21: CSRankNorm(Sum(_own * _wild, 21))
        low20: CSRankNorm($close / Min($low, 20))
        # Drift after news, and the industry's momentum
        loud5: CSRankNorm(Sum(_loud, 5))
        loud63: CSRankNorm(Sum(_loud, 63))
        loud250: CSRankNorm(Sum(_loud, 250))
        peers1: CSRankNorm(_peers)
        peers5: CSRankNorm(Sum(_peers, 5))
        peers21: _peers21
        peers250: _peers250
        # Momentum, and the calendar
        year: CSRankNorm(Ref(Mean(_move, 230), 21))
        year_alone: _year_rank
        half_before: CSRankNorm(Ref(Mean(_own, 125), 125))
        years_before: CSRankNorm(Ref(Mean(_own, 500), 250))
        calm160: CSRankNorm(Mean(_own * (1 - _wild), 160))
        high250: CSRankNorm($close / Max($close, 250))
        low250: CSRankNorm($close / Min($close, 250))
        cost120: CSRankNorm($close * Sum($volume, 120) / Sum($close * $volume, 120))
        season: CSRankNorm(Ref(_month, 231) + IfMissing(Ref(_month, 483), 0) + IfMissing(Ref(_month, 735), 0))
        report_due: CSRankNorm(Ref(Max(_busy, 10), 53) + IfMissing(Ref(Max(_busy, 10), 242), 0))
        # Nights, days and candles
        night5: CSRankNorm(Mean(_night, 5))
        night21: CSRankNorm(Mean(_night, 21))
        night250: CSRankNorm(Mean(_night, 250))
        day5: CSRankNorm(Mean(_day, 5))
        day21: CSRankNorm(Mean(_day, 21))
        day250: CSRankNorm(Mean(_day, 250))
        gaps21: CSRankNorm(Mean(Abs(_night), 21) / _risk)
        upper21: CSRankNorm(Mean($high / Greater($open, $close) - 1, 21) / Mean(_range, 21))
        lower21: CSRankNorm(Mean(Less($open, $close) / $low - 1, 21) / Mean(_range, 21))
        position5: CSRankNorm(Mean(_position, 5))
        position21: CSRankNorm(Mean(_position, 21))
        # Volume
        busy1: CSRankNorm(_busy)
        busy5: CSRankNorm(Mean(_busy, 5))
        busy21: CSRankNorm(Mean($volume, 21) / Mean($volume, 250))
        erratic21: CSRankNorm(Std(_busy, 21))
        erratic120: CSRankNorm(Std(_busy, 120))
        tied10: CSRankNorm(Corr($close, $volume, 10))
        tied40: CSRankNorm(Corr($close, $volume, 40))
        pushed: CSRankNorm(Corr(_own, _busy, 40))
        # Risk
        range5: CSRankNorm(Mean(_range, 5) / Mean(_range, 120))
        range21: CSRankNorm(Mean(_range, 21))
        range_at_highs: CSRankNorm(Corr(_range, $close, 21))
        risk21: CSRankNorm(Std(_alone, 21))
        risk: _risk_rank
        rising_risk: CSRankNorm(Std(_alone, 21) / _risk)
        own_share: CSRankNorm(Std(_own, 60) / Std(_move, 60))
        beta: _beta_rank
        jump: CSRankNorm(Max(_own, 21))
        skew: CSRankNorm(Skew(_own, 120))
        lagging: CSRankNorm(Corr(_own, Ref(_market, 1), 250))

ensemble: {use: mean}

# Up to all of equity long and as much short. Scores are smoothed, and a trade must be expected to earn a margin
# beyond its costs.
strategy: {use: optimise, max_gross: 2, margin_bps: 6, smooth: 1}
