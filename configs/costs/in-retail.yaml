# India, for positions held overnight. Add your broker's commission, and costs/liquidity.yaml for the spread and
# market impact. Trades closed the same day pay less: 2.5 bp of tax on the sale, and 0.3 bp of stamp duty.
costs:
  # Source: rate histories at TradingQnA and CAclubindia, Rediff, The Hindu BusinessLine.
  transaction-tax:
    use: tax
    side: both
    from: 2004-10-01
    bps: 7.5
    changes:
      - {from: 2005-06-01, bps: 10}
      - {from: 2006-06-01, bps: 12.5}
      - {from: 2012-07-01, bps: 10}   # the date is unconfirmed: one table gives 2013-06-01
  # Source: Zerodha and Upstox. It varied by state before this, and is left out.
  stamp-duty: {use: tax, side: buy, from: 2020-07-01, bps: 1.5}
execution:
  # Source: SEBI circular MRD/DoP/SE/Dep/Cir-14/2007. Every sale must be delivered, so no short is held overnight.
  # A ban with no dates is permanent, which makes any strategy long only.
  short_bans: [{}]
