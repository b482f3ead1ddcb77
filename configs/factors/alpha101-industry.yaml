# The 18 of Kakushadze's "101 Formulaic Alphas" (arXiv 1601.00991) that need an industry. All but five need a VWAP too.
# List a table with the column sector under market.tables. It stands for the paper's sector, industry and subindustry.
# alpha101.yaml says how the paper is read.
features:
  window: 1
  encoding: none
  formulas:
    _industry: $sector
    _adv10: Mean($amount, 10)
    _adv20: Mean($amount, 20)
    _adv30: Mean($amount, 30)
    _adv40: Mean($amount, 40)
    _adv50: Mean($amount, 50)
    _adv60: Mean($amount, 60)
    _adv81: Mean($amount, 81)
    _adv150: Mean($amount, 150)
    _adv180: Mean($amount, 180)

    alpha048: GroupDemean(Corr(Delta($close, 1), Delta(Ref($close, 1), 1), 250) * Delta($close, 1) / $close, _industry)
      / Sum((Delta($close, 1) / Ref($close, 1)) ** 2, 250)
    alpha058: -Rank(WMA(Corr(GroupDemean($vwap, _industry), $volume, 3), 7), 5)
    alpha059: -Rank(WMA(Corr(GroupDemean($vwap, _industry), $volume, 4), 16), 8)
    alpha063: -(CSRank(WMA(Delta(GroupDemean($close, _industry), 2), 8)) - CSRank(WMA(Corr($vwap * 0.318108 + $open * (1
      - 0.318108), Sum(_adv180, 37), 13), 12)))
    alpha067: -CSRank($high - Min($high, 2)) ** CSRank(Corr(GroupDemean($vwap, _industry), GroupDemean(_adv20,
      _industry), 6))
    alpha069: -CSRank(Max(Delta(GroupDemean($vwap, _industry), 2), 4)) ** Rank(Corr($close * 0.490655 + $vwap * (1
      - 0.490655), _adv20, 4), 9)
    alpha070: -CSRank(Delta($vwap, 1)) ** Rank(Corr(GroupDemean($close, _industry), _adv50, 17), 17)
    alpha076: -Greater(CSRank(WMA(Delta($vwap, 1), 11)), Rank(WMA(Rank(Corr(GroupDemean($low, _industry), _adv81, 8),
      19), 17), 19))
    alpha079: CSRank(Delta(GroupDemean($close * 0.60733 + $open * (1 - 0.60733), _industry), 1)) <
      CSRank(Corr(Rank($vwap, 3), Rank(_adv150, 9), 14))
    alpha080: -CSRank(Sign(Delta(GroupDemean($open * 0.868128 + $high * (1 - 0.868128), _industry), 4))) **
      Rank(Corr($high, _adv10, 5), 5)
    alpha082: -Less(CSRank(WMA(Delta($open, 1), 14)), Rank(WMA(Corr(GroupDemean($volume, _industry), $open, 17), 6),
      13))
    alpha087: -Greater(CSRank(WMA(Delta($close * 0.369701 + $vwap * (1 - 0.369701), 1), 2)),
      Rank(WMA(Abs(Corr(GroupDemean(_adv81, _industry), $close, 13)), 4), 14))
    alpha089: Rank(WMA(Corr($low, _adv10, 6), 5), 3) - Rank(WMA(Delta(GroupDemean($vwap, _industry), 3), 10), 15)
    alpha090: -CSRank($close - Max($close, 4)) ** Rank(Corr(GroupDemean(_adv40, _industry), $low, 5), 3)
    alpha091: -(Rank(WMA(WMA(Corr(GroupDemean($close, _industry), $volume, 9), 16), 3), 4) - CSRank(WMA(Corr($vwap,
      _adv30, 4), 2)))
    alpha093: Rank(WMA(Corr(GroupDemean($vwap, _industry), _adv81, 17), 19), 7) / CSRank(WMA(Delta($close * 0.524434
      + $vwap * (1 - 0.524434), 2), 16))
    alpha097: -(CSRank(WMA(Delta(GroupDemean($low * 0.721001 + $vwap * (1 - 0.721001), _industry), 3), 20))
      - Rank(WMA(Rank(Corr(Rank($low, 7), Rank(_adv60, 17), 4), 18), 15), 6))
    alpha100: -(1.5 * CSScale(GroupDemean(CSRank(($close - $low - ($high - $close)) / ($high - $low) * $volume),
      _industry)) - CSScale(GroupDemean(Corr($close, CSRank(_adv20), 5) - CSRank(IdxMin($close, 30)), _industry))) *
      ($amount / _adv20)
