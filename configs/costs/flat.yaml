# 5 basis points of the value traded, on each side.
costs:
  commission: {use: proportional, bps: 5}
