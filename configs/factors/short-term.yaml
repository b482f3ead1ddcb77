# Factors of the last few days, most of them ranked among the day's symbols. They need only prices and volumes.
features:
  window: 1
  encoding: none
  formulas:
    _move: Return($close, 1)
    _market: Universe(_move)
    _beta: IfMissing(Beta(_move, _market, 120), 1)
    _own: _move - _beta * _market
    _night: $open / Ref($close, 1) - 1
    _day: $close / $open - 1
    _upper: $high / Greater($open, $close) - 1
    _lower: Less($open, $close) / $low - 1
    _range: $high / $low - 1
    _position: ($close - $low) / ($high - $low + 1e-12) - 0.5
    _busy: Log(($volume + 1) / (Mean($volume, 60) + 1))
    _risk: Std(_own, 60)

    # One bar
    own: CSRankNorm(_own)
    night: CSRankNorm(_night)
    day: CSRankNorm(_day)
    upper: CSRankNorm(_upper)
    lower: CSRankNorm(_lower)
    range: CSRankNorm(_range)
    position: CSRankNorm(_position)
    busy: CSRankNorm(_busy)
    surprise: Tanh(_own / _risk / 2)
    limit: (_move > 0.095) - (_move < -0.095)

    # The bars before
    own_1: Ref(own, 1)
    night_1: Ref(night, 1)
    day_1: Ref(day, 1)
    upper_1: Ref(upper, 1)
    lower_1: Ref(lower, 1)
    range_1: Ref(range, 1)
    position_1: Ref(position, 1)
    busy_1: Ref(busy, 1)
    own_2: Ref(own, 2)
    own_3: Ref(own, 3)
    own_4: Ref(own, 4)
    night_2: Ref(night, 2)
    night_3: Ref(night, 3)
    night_4: Ref(night, 4)
    day_2: Ref(day, 2)
    day_3: Ref(day, 3)
    day_4: Ref(day, 4)
    position_2: Ref(position, 2)
    position_3: Ref(position, 3)
    position_4: Ref(position, 4)

    # Their means
    own5: CSRankNorm(Mean(_own, 5))
    own20: CSRankNorm(Mean(_own, 20))
    own60: CSRankNorm(Mean(_own, 60))
    night5: CSRankNorm(Mean(_night, 5))
    night20: CSRankNorm(Mean(_night, 20))
    night60: CSRankNorm(Mean(_night, 60))
    day5: CSRankNorm(Mean(_day, 5))
    day20: CSRankNorm(Mean(_day, 20))
    day60: CSRankNorm(Mean(_day, 60))
    upper5: CSRankNorm(Mean(_upper, 5))
    upper20: CSRankNorm(Mean(_upper, 20))
    upper60: CSRankNorm(Mean(_upper, 60))
    lower5: CSRankNorm(Mean(_lower, 5))
    lower20: CSRankNorm(Mean(_lower, 20))
    lower60: CSRankNorm(Mean(_lower, 60))
    range5: CSRankNorm(Mean(_range, 5))
    range20: CSRankNorm(Mean(_range, 20))
    range60: CSRankNorm(Mean(_range, 60))
    position5: CSRankNorm(Mean(_position, 5))
    position20: CSRankNorm(Mean(_position, 20))
    position60: CSRankNorm(Mean(_position, 60))
    busy5: CSRankNorm(Mean(_busy, 5))
    busy20: CSRankNorm(Mean(_busy, 20))

    # Trends, and the place within them
    own10: CSRankNorm(Mean(_own, 10))
    year: CSRankNorm(Ref($close, 21) / Ref($close, 240))
    high5: CSRankNorm($close / Max($high, 5))
    high20: CSRankNorm($close / Max($high, 20))
    high240: CSRankNorm($close / Max($high, 240))
    low5: CSRankNorm($close / Min($low, 5))
    low20: CSRankNorm($close / Min($low, 20))
    cost5: CSRankNorm($close * Sum($volume, 5) / Sum($close * $volume, 5))
    cost20: CSRankNorm($close * Sum($volume, 20) / Sum($close * $volume, 20))
    cost120: CSRankNorm($close * Sum($volume, 120) / Sum($close * $volume, 120))

    # Risk and liquidity
    beta: CSRankNorm(_beta)
    risk: CSRankNorm(_risk)
    risk5: CSRankNorm(Std(_own, 5) / _risk)
    risk20: CSRankNorm(Std(_own, 20) / _risk)
    jump: CSRankNorm(Max(_own, 20))
    skew: CSRankNorm(Skew(_own, 60))
    traded: CSRankNorm(Mean($amount, 60))
    illiquid: CSRankNorm(Mean(Abs(_move) / ($amount + 1), 20))
    erratic: CSRankNorm(Std(_busy, 20))

    # Prices with volumes
    tied5: CSRankNorm(Corr($close, $volume, 5))
    tied20: CSRankNorm(Corr($close, $volume, 20))
    pushed: CSRankNorm(Corr(_own, _busy, 20))
    pushed5: CSRankNorm(Mean(_own * _busy, 5))
    echo: CSRankNorm(Corr(_own, Ref(_own, 1), 60))
    lagging: CSRankNorm(Corr(_own, Ref(_market, 1), 120))

    # Stocks of the same size, or the same beta
    _size: Floor(8 * CSRank(Mean($amount, 60)) - 1e-9)
    _kind: Floor(8 * CSRank(_beta) - 1e-9)
    size_move: GroupMean(_own, _size)
    size_move5: GroupMean(Mean(_own, 5), _size)
    kind_move: GroupMean(_own, _kind)
    kind_move5: GroupMean(Mean(_own, 5), _kind)

    # The market
    market: _market
    market5: Mean(_market, 5)
    market_risk: Log(Std(_market, 20))
    spread: Log(CSStd(_move))
