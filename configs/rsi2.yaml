# After Connors and Alvarez (2008): buy a sharp dip in a rising trend. Here it is held for five days.
#   bt run rsi2.yaml --set market.path=prices
name: rsi2
models:
  dip:
    use: formula
    score: Count($close, 200) == 200 & $close > Mean($close, 200) & RSI($close, 2) < 10
label: {horizon: 5, timing: next-open}
