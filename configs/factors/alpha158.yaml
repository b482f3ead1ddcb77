# Alpha158, from microsoft/qlib (MIT licence): 158 factors of prices and volumes.
# VWAP0 is missing unless the price files have a VWAP or the money traded.
features:
  window: 1
  encoding: none
  formulas:
    KMID: ($close - $open) / $open
    KLEN: ($high - $low) / $open
    KMID2: ($close - $open) / ($high - $low + 1e-12)
    KUP: ($high - Greater($open, $close)) / $open
    KUP2: ($high - Greater($open, $close)) / ($high - $low + 1e-12)
    KLOW: (Less($open, $close) - $low) / $open
    KLOW2: (Less($open, $close) - $low) / ($high - $low + 1e-12)
    KSFT: (2 * $close - $high - $low) / $open
    KSFT2: (2 * $close - $high - $low) / ($high - $low + 1e-12)
    OPEN0: $open / $close
    HIGH0: $high / $close
    LOW0: $low / $close
    VWAP0: $vwap / $close

    ROC5: Ref($close, 5) / $close
    ROC10: Ref($close, 10) / $close
    ROC20: Ref($close, 20) / $close
    ROC30: Ref($close, 30) / $close
    ROC60: Ref($close, 60) / $close

    MA5: Mean($close, 5) / $close
    MA10: Mean($close, 10) / $close
    MA20: Mean($close, 20) / $close
    MA30: Mean($close, 30) / $close
    MA60: Mean($close, 60) / $close

    STD5: Std($close, 5) / $close
    STD10: Std($close, 10) / $close
    STD20: Std($close, 20) / $close
    STD30: Std($close, 30) / $close
    STD60: Std($close, 60) / $close

    BETA5: Slope($close, 5) / $close
    BETA10: Slope($close, 10) / $close
    BETA20: Slope($close, 20) / $close
    BETA30: Slope($close, 30) / $close
    BETA60: Slope($close, 60) / $close

    RSQR5: Rsquare($close, 5)
    RSQR10: Rsquare($close, 10)
    RSQR20: Rsquare($close, 20)
    RSQR30: Rsquare($close, 30)
    RSQR60: Rsquare($close, 60)

    RESI5: Resi($close, 5) / $close
    RESI10: Resi($close, 10) / $close
    RESI20: Resi($close, 20) / $close
    RESI30: Resi($close, 30) / $close
    RESI60: Resi($close, 60) / $close

    MAX5: Max($high, 5) / $close
    MAX10: Max($high, 10) / $close
    MAX20: Max($high, 20) / $close
    MAX30: Max($high, 30) / $close
    MAX60: Max($high, 60) / $close

    MIN5: Min($low, 5) / $close
    MIN10: Min($low, 10) / $close
    MIN20: Min($low, 20) / $close
    MIN30: Min($low, 30) / $close
    MIN60: Min($low, 60) / $close

    QTLU5: Quantile($close, 5, 0.8) / $close
    QTLU10: Quantile($close, 10, 0.8) / $close
    QTLU20: Quantile($close, 20, 0.8) / $close
    QTLU30: Quantile($close, 30, 0.8) / $close
    QTLU60: Quantile($close, 60, 0.8) / $close

    QTLD5: Quantile($close, 5, 0.2) / $close
    QTLD10: Quantile($close, 10, 0.2) / $close
    QTLD20: Quantile($close, 20, 0.2) / $close
    QTLD30: Quantile($close, 30, 0.2) / $close
    QTLD60: Quantile($close, 60, 0.2) / $close

    RANK5: Rank($close, 5)
    RANK10: Rank($close, 10)
    RANK20: Rank($close, 20)
    RANK30: Rank($close, 30)
    RANK60: Rank($close, 60)

    RSV5: ($close - Min($low, 5)) / (Max($high, 5) - Min($low, 5) + 1e-12)
    RSV10: ($close - Min($low, 10)) / (Max($high, 10) - Min($low, 10) + 1e-12)
    RSV20: ($close - Min($low, 20)) / (Max($high, 20) - Min($low, 20) + 1e-12)
    RSV30: ($close - Min($low, 30)) / (Max($high, 30) - Min($low, 30) + 1e-12)
    RSV60: ($close - Min($low, 60)) / (Max($high, 60) - Min($low, 60) + 1e-12)

    IMAX5: IdxMax($high, 5) / 5
    IMAX10: IdxMax($high, 10) / 10
    IMAX20: IdxMax($high, 20) / 20
    IMAX30: IdxMax($high, 30) / 30
    IMAX60: IdxMax($high, 60) / 60

    IMIN5: IdxMin($low, 5) / 5
    IMIN10: IdxMin($low, 10) / 10
    IMIN20: IdxMin($low, 20) / 20
    IMIN30: IdxMin($low, 30) / 30
    IMIN60: IdxMin($low, 60) / 60

    IMXD5: (IdxMax($high, 5) - IdxMin($low, 5)) / 5
    IMXD10: (IdxMax($high, 10) - IdxMin($low, 10)) / 10
    IMXD20: (IdxMax($high, 20) - IdxMin($low, 20)) / 20
    IMXD30: (IdxMax($high, 30) - IdxMin($low, 30)) / 30
    IMXD60: (IdxMax($high, 60) - IdxMin($low, 60)) / 60

    CORR5: Corr($close, Log($volume + 1), 5)
    CORR10: Corr($close, Log($volume + 1), 10)
    CORR20: Corr($close, Log($volume + 1), 20)
    CORR30: Corr($close, Log($volume + 1), 30)
    CORR60: Corr($close, Log($volume + 1), 60)

    CORD5: Corr($close / Ref($close, 1), Log($volume / Ref($volume, 1) + 1), 5)
    CORD10: Corr($close / Ref($close, 1), Log($volume / Ref($volume, 1) + 1), 10)
    CORD20: Corr($close / Ref($close, 1), Log($volume / Ref($volume, 1) + 1), 20)
    CORD30: Corr($close / Ref($close, 1), Log($volume / Ref($volume, 1) + 1), 30)
    CORD60: Corr($close / Ref($close, 1), Log($volume / Ref($volume, 1) + 1), 60)

    CNTP5: Mean($close > Ref($close, 1), 5)
    CNTP10: Mean($close > Ref($close, 1), 10)
    CNTP20: Mean($close > Ref($close, 1), 20)
    CNTP30: Mean($close > Ref($close, 1), 30)
    CNTP60: Mean($close > Ref($close, 1), 60)

    CNTN5: Mean($close < Ref($close, 1), 5)
    CNTN10: Mean($close < Ref($close, 1), 10)
    CNTN20: Mean($close < Ref($close, 1), 20)
    CNTN30: Mean($close < Ref($close, 1), 30)
    CNTN60: Mean($close < Ref($close, 1), 60)

    CNTD5: CNTP5 - CNTN5
    CNTD10: CNTP10 - CNTN10
    CNTD20: CNTP20 - CNTN20
    CNTD30: CNTP30 - CNTN30
    CNTD60: CNTP60 - CNTN60

    SUMP5: Sum(Greater($close - Ref($close, 1), 0), 5) / (Sum(Abs($close - Ref($close, 1)), 5) + 1e-12)
    SUMP10: Sum(Greater($close - Ref($close, 1), 0), 10) / (Sum(Abs($close - Ref($close, 1)), 10) + 1e-12)
    SUMP20: Sum(Greater($close - Ref($close, 1), 0), 20) / (Sum(Abs($close - Ref($close, 1)), 20) + 1e-12)
    SUMP30: Sum(Greater($close - Ref($close, 1), 0), 30) / (Sum(Abs($close - Ref($close, 1)), 30) + 1e-12)
    SUMP60: Sum(Greater($close - Ref($close, 1), 0), 60) / (Sum(Abs($close - Ref($close, 1)), 60) + 1e-12)

    SUMN5: Sum(Greater(Ref($close, 1) - $close, 0), 5) / (Sum(Abs($close - Ref($close, 1)), 5) + 1e-12)
    SUMN10: Sum(Greater(Ref($close, 1) - $close, 0), 10) / (Sum(Abs($close - Ref($close, 1)), 10) + 1e-12)
    SUMN20: Sum(Greater(Ref($close, 1) - $close, 0), 20) / (Sum(Abs($close - Ref($close, 1)), 20) + 1e-12)
    SUMN30: Sum(Greater(Ref($close, 1) - $close, 0), 30) / (Sum(Abs($close - Ref($close, 1)), 30) + 1e-12)
    SUMN60: Sum(Greater(Ref($close, 1) - $close, 0), 60) / (Sum(Abs($close - Ref($close, 1)), 60) + 1e-12)

    SUMD5: SUMP5 - SUMN5
    SUMD10: SUMP10 - SUMN10
    SUMD20: SUMP20 - SUMN20
    SUMD30: SUMP30 - SUMN30
    SUMD60: SUMP60 - SUMN60

    VMA5: Mean($volume, 5) / ($volume + 1e-12)
    VMA10: Mean($volume, 10) / ($volume + 1e-12)
    VMA20: Mean($volume, 20) / ($volume + 1e-12)
    VMA30: Mean($volume, 30) / ($volume + 1e-12)
    VMA60: Mean($volume, 60) / ($volume + 1e-12)

    VSTD5: Std($volume, 5) / ($volume + 1e-12)
    VSTD10: Std($volume, 10) / ($volume + 1e-12)
    VSTD20: Std($volume, 20) / ($volume + 1e-12)
    VSTD30: Std($volume, 30) / ($volume + 1e-12)
    VSTD60: Std($volume, 60) / ($volume + 1e-12)

    WVMA5: Std(Abs($close / Ref($close, 1) - 1) * $volume, 5) / (Mean(Abs($close / Ref($close, 1) - 1) * $volume, 5) + 1e-12)
    WVMA10: Std(Abs($close / Ref($close, 1) - 1) * $volume, 10) / (Mean(Abs($close / Ref($close, 1) - 1) * $volume, 10) + 1e-12)
    WVMA20: Std(Abs($close / Ref($close, 1) - 1) * $volume, 20) / (Mean(Abs($close / Ref($close, 1) - 1) * $volume, 20) + 1e-12)
    WVMA30: Std(Abs($close / Ref($close, 1) - 1) * $volume, 30) / (Mean(Abs($close / Ref($close, 1) - 1) * $volume, 30) + 1e-12)
    WVMA60: Std(Abs($close / Ref($close, 1) - 1) * $volume, 60) / (Mean(Abs($close / Ref($close, 1) - 1) * $volume, 60) + 1e-12)

    VSUMP5: Sum(Greater($volume - Ref($volume, 1), 0), 5) / (Sum(Abs($volume - Ref($volume, 1)), 5) + 1e-12)
    VSUMP10: Sum(Greater($volume - Ref($volume, 1), 0), 10) / (Sum(Abs($volume - Ref($volume, 1)), 10) + 1e-12)
    VSUMP20: Sum(Greater($volume - Ref($volume, 1), 0), 20) / (Sum(Abs($volume - Ref($volume, 1)), 20) + 1e-12)
    VSUMP30: Sum(Greater($volume - Ref($volume, 1), 0), 30) / (Sum(Abs($volume - Ref($volume, 1)), 30) + 1e-12)
    VSUMP60: Sum(Greater($volume - Ref($volume, 1), 0), 60) / (Sum(Abs($volume - Ref($volume, 1)), 60) + 1e-12)

    VSUMN5: Sum(Greater(Ref($volume, 1) - $volume, 0), 5) / (Sum(Abs($volume - Ref($volume, 1)), 5) + 1e-12)
    VSUMN10: Sum(Greater(Ref($volume, 1) - $volume, 0), 10) / (Sum(Abs($volume - Ref($volume, 1)), 10) + 1e-12)
    VSUMN20: Sum(Greater(Ref($volume, 1) - $volume, 0), 20) / (Sum(Abs($volume - Ref($volume, 1)), 20) + 1e-12)
    VSUMN30: Sum(Greater(Ref($volume, 1) - $volume, 0), 30) / (Sum(Abs($volume - Ref($volume, 1)), 30) + 1e-12)
    VSUMN60: Sum(Greater(Ref($volume, 1) - $volume, 0), 60) / (Sum(Abs($volume - Ref($volume, 1)), 60) + 1e-12)

    VSUMD5: VSUMP5 - VSUMN5
    VSUMD10: VSUMP10 - VSUMN10
    VSUMD20: VSUMP20 - VSUMN20
    VSUMD30: VSUMP30 - VSUMN30
    VSUMD60: VSUMP60 - VSUMN60
