market: {synthetic: {symbols: 4, bars: 200, seed: 1}}
split: {use: holdout, test_from: 2010-06-01}
features: {window: 3, formulas: {move: "Return($close, 5)"}}
models:
  net: {use: tacnn/cnn, epochs: 1, filters: 2, hidden: [4]}
  trees: {use: classical/boosting, trees: 3, min_leaf: 20}
  linear: {use: classical/logistic}
ensemble: {use: mean}
strategy: {use: top-k, k: 2}
