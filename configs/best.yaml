# The best daily recipe found on US stocks up to 2004; docs/papers.md says how, and what it did afterwards.
# It names no market, and needs volumes and a few dozen symbols.
#   bt run best.yaml --set market.path=FOLDER --set split.test_from=2005-01-01
name: best
# It was chosen from about 70 variants. A test that starts by this date is a caveat, and cannot show an edge:
# set split.test_from later, as above.
searched: {until: 2004-12-31, trials: 70}
features:
  encoding: returns
  add: [return, position, volume, range, week, volatility]
  ranks: [return, gap, body, position, volume, range, week, month, year, volatility]
models:
  # Three pick stocks: they learn which symbols beat the day's median.
  ranked-mlp: {use: mlp/mlp, relative: true, epochs: 12, seeds: 2, features: {window: 5}}
  ranked-gru: {use: rnn/gru, relative: true, epochs: 12, units: 16, dropout: 0.3, features: {window: 8}}
  ranked-trees:
    {use: classical/boosting, relative: true, trees: 200, learning_rate: 0.05, min_leaf: 500, max_features: 12, features: {window: 3}}
  # Two see each symbol alone, and learn its whole move.
  plain-gru: {use: rnn/gru, epochs: 12, features: {window: 10, add: [volume, position], ranks: []}}
  plain-mlp:
    use: mlp/mlp
    epochs: 12
    features:
      window: 3
      add: [return, gap, body, range, position, volume, volatility, week, month, year, rsi, bollinger]
      ranks: []
ensemble: {use: mean}
threshold: {keep: 0.02}
# Nearly neutral, so that the market's own moves do not drown a small edge.
strategy: {use: equal-weight, max_net: 0.1}
