# Ghoshal and Roberts' protocol, to put after a file of models. It flatters, and the run says how.
market: {from: 1994-01-01, to: 2015-12-31}
split: {use: holdout, test_from: 2005-01-01, validation: 0}
threshold: {keep: 0.01, from: test}
execution: {timing: same-close}
