# Hold each symbol while its 50-day average is above its 200-day average.
#   bt run moving-average-cross.yaml --set market.path=prices
name: moving-average-cross
models:
  cross:
    use: formula
    score: Count($close, 200) == 200 & Mean($close, 50) > Mean($close, 200)
label: {timing: next-open}
