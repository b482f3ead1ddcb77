# qlib's CSI 300 benchmark: one fit on the years to 2014, validated on 2015 and 2016, and tested to July 2020.
# Add a market and models.
include: [qlib-trading.yaml]
market: {to: 2020-08-01}
label: {timing: next-close, horizon: 1, within_day: rank}
split: {use: holdout, test_from: 2017-01-01, validation_span: 2y}
