# Momentum (Jegadeesh and Titman, 1993): buy the past year's winners and short its losers, leaving out the last month.
#   bt run momentum.yaml --set market.path=prices
name: momentum
models:
  momentum:
    use: formula
    score: Ref($close, 21) / Ref($close, 252) - 1
label: {horizon: 21, timing: next-open}
strategy: {use: long-short, quantile: 0.1}
