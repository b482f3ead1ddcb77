# United States, in dollars. The spread and market impact are not included: add costs/liquidity.yaml.
# Short sales of about 800 financial stocks were barred from 2008-09-19 to 2008-10-08 (SEC Release 34-58592).
# To apply that, list them under execution.short_bans.
costs:
  # Source: Interactive Brokers' fixed plan. This is a recent price, and earlier years were dearer.
  commission: {use: per-share, rate: 0.005, min: 1, max_share: 0.01}
  # Source: public tables of the SEC's fee rate advisories, read second-hand.
  # When the first rate began is unconfirmed; it is applied to all earlier dates.
  sec:
    use: tax
    side: sell
    bps: 0.3333
    changes:
      - {from: 2001-12-28, bps: 0.15}
      - {from: 2002-04-01, bps: 0.301}
      - {from: 2003-03-22, bps: 0.252}
      - {from: 2003-04-01, bps: 0.468}
      - {from: 2004-02-22, bps: 0.39}
      - {from: 2004-04-01, bps: 0.234}
      - {from: 2005-01-07, bps: 0.329}
      - {from: 2005-04-01, bps: 0.418}
      - {from: 2005-12-22, bps: 0.307}
      - {from: 2007-03-17, bps: 0.153}
      - {from: 2008-01-25, bps: 0.11}
      - {from: 2008-04-01, bps: 0.056}
      - {from: 2009-04-10, bps: 0.257}
      - {from: 2010-01-15, bps: 0.127}
      - {from: 2010-04-01, bps: 0.169}
      - {from: 2011-01-21, bps: 0.192}
      - {from: 2012-02-21, bps: 0.18}
      - {from: 2012-04-01, bps: 0.224}
      - {from: 2013-05-25, bps: 0.174}
      - {from: 2014-03-18, bps: 0.221}
      - {from: 2015-02-14, bps: 0.184}
      - {from: 2016-02-16, bps: 0.218}
      - {from: 2017-07-04, bps: 0.231}
      - {from: 2018-05-22, bps: 0.13}
      - {from: 2019-04-16, bps: 0.207}
      - {from: 2020-02-18, bps: 0.221}
      - {from: 2021-02-25, bps: 0.051}
      - {from: 2022-05-14, bps: 0.229}
      - {from: 2023-02-27, bps: 0.08}
      - {from: 2024-05-22, bps: 0.278}
      - {from: 2025-05-14, bps: 0}
      - {from: 2026-04-04, bps: 0.206}
  # Source: FINRA Regulatory Notices 11-27 and 12-06, and second-hand tables for the other dates.
  # Earlier rates are unconfirmed and left out.
  finra:
    use: per-share
    side: sell
    from: 2004-11-01
    rate: 0.000075
    max: 3.75
    changes:
      - {from: 2011-07-01, rate: 0.000090, max: 4.50}
      - {from: 2012-03-01, rate: 0.000095, max: 4.75}
      - {from: 2012-07-01, rate: 0.000119, max: 5.95}
      - {from: 2022-01-01, rate: 0.000130, max: 6.49}
      - {from: 2023-01-01, rate: 0.000145, max: 7.27}
      - {from: 2024-01-01, rate: 0.000166, max: 8.30}
      - {from: 2026-01-01, rate: 0.000195, max: 9.79}
      - {from: 2026-10-01, rate: 0}
      - {from: 2027-01-01, rate: 0.000195}   # unconfirmed: some sources give 0.000232 and a cap of 11.61
  # Source: S3 Partners, January 2024, for stocks that are easy to borrow. About 5% of short interest paid over 1%.
  borrow: {use: borrow, rate: 0.003}
