# The 52 of Kakushadze's "101 Formulaic Alphas" (arXiv 1601.00991) that need only prices and volumes.
# The others are in alpha101-vwap.yaml and alpha101-industry.yaml, but for number 56, which needs the market cap.
#
# Where the paper is unclear, it is read so:
# - A window that is a fraction is rounded down.
# - adv is the mean of the money traded. Where the volume is compared with it, that is in money too.
# - rank and Ts_Rank are above 0 and at most 1. Ts_ArgMax counts from 1 at the window's oldest bar.
# - min and max of two series are taken bar by bar, and of a series and a number over that many bars.
# - A correlation with a constant is missing. A comparison with a missing value is false.
#   So those that correlate ranks over a few bars, such as 3 and 15, are often missing.
#
# Many depend on the level of prices or volumes, so they need files that show their splits.
features:
  window: 1
  encoding: none
  formulas:
    _returns: Return($close, 1)
    _bend: (Ref($close, 20) - Ref($close, 10)) / 10 - (Ref($close, 10) - $close) / 10
    _adv15: Mean($amount, 15)
    _adv20: Mean($amount, 20)
    _adv30: Mean($amount, 30)
    _adv40: Mean($amount, 40)
    _adv60: Mean($amount, 60)

    alpha001: CSRank(IdxMax(SignedPower(If(_returns < 0, Std(_returns, 20), $close), 2), 5)) - 0.5
    alpha002: -Corr(CSRank(Delta(Log($volume), 2)), CSRank(($close - $open) / $open), 6)
    alpha003: -Corr(CSRank($open), CSRank($volume), 10)
    alpha004: -Rank(CSRank($low), 9)
    alpha006: -Corr($open, $volume, 10)
    alpha007: If(_adv20 < $amount, -Rank(Abs(Delta($close, 7)), 60) * Sign(Delta($close, 7)), -1)
    alpha008: -CSRank(Delta(Sum($open, 5) * Sum(_returns, 5), 10))
    alpha009: If((0 < Min(Delta($close, 1), 5)) | (Max(Delta($close, 1), 5) < 0), 1, -1) * Delta($close, 1)
    alpha010: CSRank(If((0 < Min(Delta($close, 1), 4)) | (Max(Delta($close, 1), 4) < 0), 1, -1) * Delta($close, 1))
    alpha012: Sign(Delta($volume, 1)) * -Delta($close, 1)
    alpha013: -CSRank(Cov(CSRank($close), CSRank($volume), 5))
    alpha014: -CSRank(Delta(_returns, 3)) * Corr($open, $volume, 10)
    alpha015: -Sum(CSRank(Corr(CSRank($high), CSRank($volume), 3)), 3)
    alpha016: -CSRank(Cov(CSRank($high), CSRank($volume), 5))
    alpha017: -CSRank(Rank($close, 10)) * CSRank(Delta(Delta($close, 1), 1)) * CSRank(Rank($amount / _adv20, 5))
    alpha018: -CSRank(Std(Abs($close - $open), 5) + ($close - $open) + Corr($close, $open, 10))
    alpha019: -Sign($close - Ref($close, 7) + Delta($close, 7)) * (1 + CSRank(1 + Sum(_returns, 250)))
    alpha020: -CSRank($open - Ref($high, 1)) * CSRank($open - Ref($close, 1)) * CSRank($open - Ref($low, 1))
    alpha021: If(Mean($close, 8) + Std($close, 8) < Mean($close, 2), -1, If(Mean($close, 2) < Mean($close, 8)
      - Std($close, 8), 1, If($amount / _adv20 >= 1, 1, -1)))
    alpha022: -Delta(Corr($high, $volume, 5), 5) * CSRank(Std($close, 20))
    alpha023: If(Mean($high, 20) < $high, -Delta($high, 2), 0)
    alpha024: If(Delta(Mean($close, 100), 100) / Ref($close, 100) <= 0.05, -($close - Min($close, 100)), -Delta($close,
      3))
    alpha026: -Max(Corr(Rank($volume, 5), Rank($high, 5), 5), 3)
    alpha028: CSScale(Corr(_adv20, $low, 5) + ($high + $low) / 2 - $close)
    alpha029: Min(CSRank(CSRank(CSScale(Log(Min(CSRank(CSRank(-CSRank(Delta($close - 1, 5)))), 2))))), 5)
      + Rank(Ref(-_returns, 6), 5)
    alpha030: (1 - CSRank(Sign(Delta($close, 1)) + Sign(Ref($close, 1) - Ref($close, 2)) + Sign(Ref($close, 2)
      - Ref($close, 3)))) * Sum($volume, 5) / Sum($volume, 20)
    alpha031: CSRank(CSRank(CSRank(WMA(-CSRank(CSRank(Delta($close, 10))), 10)))) + CSRank(-Delta($close, 3))
      + Sign(CSScale(Corr(_adv20, $low, 12)))
    alpha033: CSRank(-(1 - $open / $close))
    alpha034: CSRank(1 - CSRank(Std(_returns, 2) / Std(_returns, 5)) + (1 - CSRank(Delta($close, 1))))
    alpha035: Rank($volume, 32) * (1 - Rank($close + $high - $low, 16)) * (1 - Rank(_returns, 32))
    alpha037: CSRank(Corr(Ref($open - $close, 1), $close, 200)) + CSRank($open - $close)
    alpha038: -CSRank(Rank($close, 10)) * CSRank($close / $open)
    alpha039: -CSRank(Delta($close, 7) * (1 - CSRank(WMA($amount / _adv20, 9)))) * (1 + CSRank(Sum(_returns, 250)))
    alpha040: -CSRank(Std($high, 10)) * Corr($high, $volume, 10)
    alpha043: Rank($amount / _adv20, 20) * Rank(-Delta($close, 7), 8)
    alpha044: -Corr($high, CSRank($volume), 5)
    alpha045: -CSRank(Mean(Ref($close, 5), 20)) * Corr($close, $volume, 2) * CSRank(Corr(Sum($close, 5), Sum($close,
      20), 2))
    alpha046: If(0.25 < _bend, -1, If(_bend < 0, 1, -Delta($close, 1)))
    alpha049: If(_bend < -0.1, 1, -Delta($close, 1))
    alpha051: If(_bend < -0.05, 1, -Delta($close, 1))
    alpha052: -Delta(Min($low, 5), 5) * CSRank((Sum(_returns, 240) - Sum(_returns, 20)) / 220) * Rank($volume, 5)
    alpha053: -Delta(($close - $low - ($high - $close)) / ($close - $low), 9)
    alpha054: -($low - $close) * $open ** 5 / (($low - $high) * $close ** 5)
    alpha055: -Corr(CSRank(($close - Min($low, 12)) / (Max($high, 12) - Min($low, 12))), CSRank($volume), 6)
    alpha060: -(2 * CSScale(CSRank(($close - $low - ($high - $close)) / ($high - $low) * $volume))
      - CSScale(CSRank(IdxMax($close, 10))))
    alpha068: -(Rank(Corr(CSRank($high), CSRank(_adv15), 8), 13) < CSRank(Delta($close * 0.518371 + $low * (1
      - 0.518371), 1)))
    alpha085: CSRank(Corr($high * 0.876703 + $close * (1 - 0.876703), _adv30, 9)) ** CSRank(Corr(Rank(($high + $low) /
      2, 3), Rank($volume, 10), 7))
    alpha088: Less(CSRank(WMA(CSRank($open) + CSRank($low) - (CSRank($high) + CSRank($close)), 8)),
      Rank(WMA(Corr(Rank($close, 8), Rank(_adv60, 20), 8), 6), 2))
    alpha092: Less(Rank(WMA(($high + $low) / 2 + $close < $low + $open, 14), 18), Rank(WMA(Corr(CSRank($low),
      CSRank(_adv30), 7), 6), 6))
    alpha095: CSRank($open - Min($open, 12)) < Rank(CSRank(Corr(Sum(($high + $low) / 2, 19), Sum(_adv40, 19), 12)) ** 5,
      11)
    alpha099: -(CSRank(Corr(Sum(($high + $low) / 2, 19), Sum(_adv60, 19), 8)) < CSRank(Corr($low, $volume, 6)))
    alpha101: ($close - $open) / ($high - $low + 0.001)
