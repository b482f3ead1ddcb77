# After Connors and Alvarez (2008): buy a sharp dip in a rising trend, and sell on a close above the five-day average.
#   bt run rsi2.yaml --set market.path=prices
name: rsi2
features:
  formulas:
    _buy: Count($close, 200) == 200 & $close > Mean($close, 200) & RSI($close, 2) < 10
    _sell: $close > Mean($close, 5)
models:
  dip:
    use: formula
    score: Last(If(_buy, 1, If(_sell, 0, NaN)))
label: {timing: next-open}
