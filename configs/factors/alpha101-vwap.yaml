# The 30 of Kakushadze's "101 Formulaic Alphas" (arXiv 1601.00991) that need a VWAP, but no industry or market cap.
# The price files must have a VWAP or the money traded. alpha101.yaml says how the paper is read.
features:
  window: 1
  encoding: none
  formulas:
    _returns: Return($close, 1)
    _adv5: Mean($amount, 5)
    _adv10: Mean($amount, 10)
    _adv15: Mean($amount, 15)
    _adv20: Mean($amount, 20)
    _adv30: Mean($amount, 30)
    _adv40: Mean($amount, 40)
    _adv50: Mean($amount, 50)
    _adv60: Mean($amount, 60)
    _adv120: Mean($amount, 120)
    _adv180: Mean($amount, 180)

    alpha005: CSRank($open - Mean($vwap, 10)) * -Abs(CSRank($close - $vwap))
    alpha011: (CSRank(Max($vwap - $close, 3)) + CSRank(Min($vwap - $close, 3))) * CSRank(Delta($volume, 3))
    alpha025: CSRank(-_returns * _adv20 * $vwap * ($high - $close))
    alpha027: If(0.5 < CSRank(Sum(Corr(CSRank($volume), CSRank($vwap), 6), 2) / 2), -1, 1)
    alpha032: CSScale(Mean($close, 7) - $close) + 20 * CSScale(Corr($vwap, Ref($close, 5), 230))
    alpha036: 2.21 * CSRank(Corr($close - $open, Ref($volume, 1), 15)) + 0.7 * CSRank($open - $close) + 0.73 *
      CSRank(Rank(Ref(-_returns, 6), 5)) + CSRank(Abs(Corr($vwap, _adv20, 6))) + 0.6 * CSRank((Mean($close, 200)
      - $open) * ($close - $open))
    alpha041: ($high * $low) ** 0.5 - $vwap
    alpha042: CSRank($vwap - $close) / CSRank($vwap + $close)
    alpha047: CSRank(1 / $close) * $amount / _adv20 * ($high * CSRank($high - $close) / Mean($high, 5))
      - CSRank(Delta($vwap, 5))
    alpha050: -Max(CSRank(Corr(CSRank($volume), CSRank($vwap), 5)), 5)
    alpha057: -($close - $vwap) / WMA(CSRank(IdxMax($close, 30)), 2)
    alpha061: CSRank($vwap - Min($vwap, 16)) < CSRank(Corr($vwap, _adv180, 17))
    alpha062: -(CSRank(Corr($vwap, Sum(_adv20, 22), 9)) < CSRank(CSRank($open) + CSRank($open) < CSRank(($high + $low) /
      2) + CSRank($high)))
    alpha064: -(CSRank(Corr(Sum($open * 0.178404 + $low * (1 - 0.178404), 12), Sum(_adv120, 12), 16)) <
      CSRank(Delta(($high + $low) / 2 * 0.178404 + $vwap * (1 - 0.178404), 3)))
    alpha065: -(CSRank(Corr($open * 0.00817205 + $vwap * (1 - 0.00817205), Sum(_adv60, 8), 6)) < CSRank($open
      - Min($open, 13)))
    alpha066: -(CSRank(WMA(Delta($vwap, 3), 7)) + Rank(WMA(($low - $vwap) / ($open - ($high + $low) / 2), 11), 6))
    alpha071: Greater(Rank(WMA(Corr(Rank($close, 3), Rank(_adv180, 12), 18), 4), 15), Rank(WMA(CSRank($low + $open
      - ($vwap + $vwap)) ** 2, 16), 4))
    alpha072: CSRank(WMA(Corr(($high + $low) / 2, _adv40, 8), 10)) / CSRank(WMA(Corr(Rank($vwap, 3), Rank($volume, 18),
      6), 2))
    alpha073: -Greater(CSRank(WMA(Delta($vwap, 4), 2)), Rank(WMA(-Delta($open * 0.147155 + $low * (1 - 0.147155), 2) /
      ($open * 0.147155 + $low * (1 - 0.147155)), 3), 16))
    alpha074: -(CSRank(Corr($close, Sum(_adv30, 37), 15)) < CSRank(Corr(CSRank($high * 0.0261661 + $vwap * (1
      - 0.0261661)), CSRank($volume), 11)))
    alpha075: CSRank(Corr($vwap, $volume, 4)) < CSRank(Corr(CSRank($low), CSRank(_adv50), 12))
    alpha077: Less(CSRank(WMA(($high + $low) / 2 - $vwap, 20)), CSRank(WMA(Corr(($high + $low) / 2, _adv40, 3), 5)))
    alpha078: CSRank(Corr(Sum($low * 0.352233 + $vwap * (1 - 0.352233), 19), Sum(_adv40, 19), 6)) **
      CSRank(Corr(CSRank($vwap), CSRank($volume), 5))
    alpha081: -(CSRank(Sum(Log(CSRank(CSRank(Corr($vwap, Sum(_adv10, 49), 8)) ** 4)), 14)) < CSRank(Corr(CSRank($vwap),
      CSRank($volume), 5)))
    alpha083: CSRank(Ref(($high - $low) / Mean($close, 5), 2)) * CSRank(CSRank($volume)) / (($high - $low) /
      Mean($close, 5) / ($vwap - $close))
    alpha084: SignedPower(Rank($vwap - Max($vwap, 15), 20), Delta($close, 4))
    alpha086: -(Rank(Corr($close, Sum(_adv20, 14), 6), 20) < CSRank($close - $vwap))
    alpha094: -CSRank($vwap - Min($vwap, 11)) ** Rank(Corr(Rank($vwap, 19), Rank(_adv60, 4), 18), 2)
    alpha096: -Greater(Rank(WMA(Corr(CSRank($vwap), CSRank($volume), 3), 4), 8), Rank(WMA(IdxMax(Corr(Rank($close, 7),
      Rank(_adv60, 4), 3), 12), 14), 13))
    alpha098: CSRank(WMA(Corr($vwap, Sum(_adv5, 26), 4), 7)) - CSRank(WMA(Rank(IdxMin(Corr(CSRank($open),
      CSRank(_adv15), 20), 8), 6), 8))
