# A first backtest on real prices: the three-CNN ensemble, retrained each year from 2005.
#   bt data fetch --list us30.txt --out prices/us30
#   bt run us30.yaml
# Survivorship: these stocks were picked because they lasted and stayed large, which nobody knew in 1994.
# That flatters long positions and buy-and-hold. Use this to learn the tool, not as evidence for a strategy.
name: us30-survivors
include: [models/three-cnns.yaml, costs/flat.yaml]
market: {path: prices/us30, from: 1994-01-01}
split: {use: walk-forward, test_from: 2005-01-01, test: 1y, validation: 0.15}
# Thirty symbols give 12,000 validation samples in the first fold, so the threshold rests on about 600 calls.
threshold: {keep: 0.05, from: validation}
