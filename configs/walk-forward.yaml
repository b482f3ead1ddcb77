# The thresholded three-CNN ensemble under honest settings, retrained each year from 2005 to 2015.
#   bt run walk-forward.yaml --set market.path=FOLDER
# For data of other years, change the three dates below; null restores a default.
name: walk-forward
include: [models/three-cnns.yaml, costs/flat.yaml]
market: {from: 1994-01-01, to: 2015-12-31}
split:
  use: walk-forward
  test_from: 2005-01-01
  test: 1y
  train: expanding
  validation: 0.15
threshold: {keep: 0.01, from: validation}
strategy: {use: equal-weight}
execution: {timing: next-open}
