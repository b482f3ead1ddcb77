# S&P 500 members' tickers of July 2016, and the later ones under which membership records often list them.
#   bt run walk-forward.yaml markets/sp500-aliases.yaml --set market.path=FOLDER --set market.membership=FILE
market:
  aliases:
    AA: ARNC
    BHI: BHGE
    CBG: CBRE
    COH: TPR
    DLPH: APTV
    DPS: KDP
    HCN: WELL
    LUK: JEF
    PCLN: BKNG
    TSO: ANDV
    TYC: JCI
    WYN: WYND
    YHOO: AABA
