# How qlib's benchmarks trade: top-k with dropout at the close after each score, with its costs and China's limits.
strategy: {use: top-k, k: 50, drop: 5}
execution: {timing: next-close, capital: 100000000, lot_size: 100, price_limit: 0.095}
costs:
  buying: {use: proportional, side: buy, bps: 5, min: 5}
  selling: {use: proportional, side: sell, bps: 15, min: 5}
