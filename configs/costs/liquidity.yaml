# What the market itself takes, to add to a country's fees. Both figures are assumptions: vary them.
costs:
  # For large stocks. For small ones add estimate: corwin-schultz, which overstates narrow spreads.
  spread: {use: spread, bps: 5}
  impact: {use: impact, coefficient: 0.7}
