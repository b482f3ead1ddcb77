# Alpha360, from microsoft/qlib (MIT licence): the last 60 bars' prices over today's close, and volumes over today's.
# The VWAPs are missing unless the price files have a VWAP or the money traded.
features:
  window: 1
  encoding: none
  formulas:
    CLOSE59: Ref($close, 59) / $close
    CLOSE58: Ref($close, 58) / $close
    CLOSE57: Ref($close, 57) / $close
    CLOSE56: Ref($close, 56) / $close
    CLOSE55: Ref($close, 55) / $close
    CLOSE54: Ref($close, 54) / $close
    CLOSE53: Ref($close, 53) / $close
    CLOSE52: Ref($close, 52) / $close
    CLOSE51: Ref($close, 51) / $close
    CLOSE50: Ref($close, 50) / $close
    CLOSE49: Ref($close, 49) / $close
    CLOSE48: Ref($close, 48) / $close
    CLOSE47: Ref($close, 47) / $close
    CLOSE46: Ref($close, 46) / $close
    CLOSE45: Ref($close, 45) / $close
    CLOSE44: Ref($close, 44) / $close
    CLOSE43: Ref($close, 43) / $close
    CLOSE42: Ref($close, 42) / $close
    CLOSE41: Ref($close, 41) / $close
    CLOSE40: Ref($close, 40) / $close
    CLOSE39: Ref($close, 39) / $close
    CLOSE38: Ref($close, 38) / $close
    CLOSE37: Ref($close, 37) / $close
    CLOSE36: Ref($close, 36) / $close
    CLOSE35: Ref($close, 35) / $close
    CLOSE34: Ref($close, 34) / $close
    CLOSE33: Ref($close, 33) / $close
    CLOSE32: Ref($close, 32) / $close
    CLOSE31: Ref($close, 31) / $close
    CLOSE30: Ref($close, 30) / $close
    CLOSE29: Ref($close, 29) / $close
    CLOSE28: Ref($close, 28) / $close
    CLOSE27: Ref($close, 27) / $close
    CLOSE26: Ref($close, 26) / $close
    CLOSE25: Ref($close, 25) / $close
    CLOSE24: Ref($close, 24) / $close
    CLOSE23: Ref($close, 23) / $close
    CLOSE22: Ref($close, 22) / $close
    CLOSE21: Ref($close, 21) / $close
    CLOSE20: Ref($close, 20) / $close
    CLOSE19: Ref($close, 19) / $close
    CLOSE18: Ref($close, 18) / $close
    CLOSE17: Ref($close, 17) / $close
    CLOSE16: Ref($close, 16) / $close
    CLOSE15: Ref($close, 15) / $close
    CLOSE14: Ref($close, 14) / $close
    CLOSE13: Ref($close, 13) / $close
    CLOSE12: Ref($close, 12) / $close
    CLOSE11: Ref($close, 11) / $close
    CLOSE10: Ref($close, 10) / $close
    CLOSE9: Ref($close, 9) / $close
    CLOSE8: Ref($close, 8) / $close
    CLOSE7: Ref($close, 7) / $close
    CLOSE6: Ref($close, 6) / $close
    CLOSE5: Ref($close, 5) / $close
    CLOSE4: Ref($close, 4) / $close
    CLOSE3: Ref($close, 3) / $close
    CLOSE2: Ref($close, 2) / $close
    CLOSE1: Ref($close, 1) / $close
    CLOSE0: $close / $close

    OPEN59: Ref($open, 59) / $close
    OPEN58: Ref($open, 58) / $close
    OPEN57: Ref($open, 57) / $close
    OPEN56: Ref($open, 56) / $close
    OPEN55: Ref($open, 55) / $close
    OPEN54: Ref($open, 54) / $close
    OPEN53: Ref($open, 53) / $close
    OPEN52: Ref($open, 52) / $close
    OPEN51: Ref($open, 51) / $close
    OPEN50: Ref($open, 50) / $close
    OPEN49: Ref($open, 49) / $close
    OPEN48: Ref($open, 48) / $close
    OPEN47: Ref($open, 47) / $close
    OPEN46: Ref($open, 46) / $close
    OPEN45: Ref($open, 45) / $close
    OPEN44: Ref($open, 44) / $close
    OPEN43: Ref($open, 43) / $close
    OPEN42: Ref($open, 42) / $close
    OPEN41: Ref($open, 41) / $close
    OPEN40: Ref($open, 40) / $close
    OPEN39: Ref($open, 39) / $close
    OPEN38: Ref($open, 38) / $close
    OPEN37: Ref($open, 37) / $close
    OPEN36: Ref($open, 36) / $close
    OPEN35: Ref($open, 35) / $close
    OPEN34: Ref($open, 34) / $close
    OPEN33: Ref($open, 33) / $close
    OPEN32: Ref($open, 32) / $close
    OPEN31: Ref($open, 31) / $close
    OPEN30: Ref($open, 30) / $close
    OPEN29: Ref($open, 29) / $close
    OPEN28: Ref($open, 28) / $close
    OPEN27: Ref($open, 27) / $close
    OPEN26: Ref($open, 26) / $close
    OPEN25: Ref($open, 25) / $close
    OPEN24: Ref($open, 24) / $close
    OPEN23: Ref($open, 23) / $close
    OPEN22: Ref($open, 22) / $close
    OPEN21: Ref($open, 21) / $close
    OPEN20: Ref($open, 20) / $close
    OPEN19: Ref($open, 19) / $close
    OPEN18: Ref($open, 18) / $close
    OPEN17: Ref($open, 17) / $close
    OPEN16: Ref($open, 16) / $close
    OPEN15: Ref($open, 15) / $close
    OPEN14: Ref($open, 14) / $close
    OPEN13: Ref($open, 13) / $close
    OPEN12: Ref($open, 12) / $close
    OPEN11: Ref($open, 11) / $close
    OPEN10: Ref($open, 10) / $close
    OPEN9: Ref($open, 9) / $close
    OPEN8: Ref($open, 8) / $close
    OPEN7: Ref($open, 7) / $close
    OPEN6: Ref($open, 6) / $close
    OPEN5: Ref($open, 5) / $close
    OPEN4: Ref($open, 4) / $close
    OPEN3: Ref($open, 3) / $close
    OPEN2: Ref($open, 2) / $close
    OPEN1: Ref($open, 1) / $close
    OPEN0: $open / $close

    HIGH59: Ref($high, 59) / $close
    HIGH58: Ref($high, 58) / $close
    HIGH57: Ref($high, 57) / $close
    HIGH56: Ref($high, 56) / $close
    HIGH55: Ref($high, 55) / $close
    HIGH54: Ref($high, 54) / $close
    HIGH53: Ref($high, 53) / $close
    HIGH52: Ref($high, 52) / $close
    HIGH51: Ref($high, 51) / $close
    HIGH50: Ref($high, 50) / $close
    HIGH49: Ref($high, 49) / $close
    HIGH48: Ref($high, 48) / $close
    HIGH47: Ref($high, 47) / $close
    HIGH46: Ref($high, 46) / $close
    HIGH45: Ref($high, 45) / $close
    HIGH44: Ref($high, 44) / $close
    HIGH43: Ref($high, 43) / $close
    HIGH42: Ref($high, 42) / $close
    HIGH41: Ref($high, 41) / $close
    HIGH40: Ref($high, 40) / $close
    HIGH39: Ref($high, 39) / $close
    HIGH38: Ref($high, 38) / $close
    HIGH37: Ref($high, 37) / $close
    HIGH36: Ref($high, 36) / $close
    HIGH35: Ref($high, 35) / $close
    HIGH34: Ref($high, 34) / $close
    HIGH33: Ref($high, 33) / $close
    HIGH32: Ref($high, 32) / $close
    HIGH31: Ref($high, 31) / $close
    HIGH30: Ref($high, 30) / $close
    HIGH29: Ref($high, 29) / $close
    HIGH28: Ref($high, 28) / $close
    HIGH27: Ref($high, 27) / $close
    HIGH26: Ref($high, 26) / $close
    HIGH25: Ref($high, 25) / $close
    HIGH24: Ref($high, 24) / $close
    HIGH23: Ref($high, 23) / $close
    HIGH22: Ref($high, 22) / $close
    HIGH21: Ref($high, 21) / $close
    HIGH20: Ref($high, 20) / $close
    HIGH19: Ref($high, 19) / $close
    HIGH18: Ref($high, 18) / $close
    HIGH17: Ref($high, 17) / $close
    HIGH16: Ref($high, 16) / $close
    HIGH15: Ref($high, 15) / $close
    HIGH14: Ref($high, 14) / $close
    HIGH13: Ref($high, 13) / $close
    HIGH12: Ref($high, 12) / $close
    HIGH11: Ref($high, 11) / $close
    HIGH10: Ref($high, 10) / $close
    HIGH9: Ref($high, 9) / $close
    HIGH8: Ref($high, 8) / $close
    HIGH7: Ref($high, 7) / $close
    HIGH6: Ref($high, 6) / $close
    HIGH5: Ref($high, 5) / $close
    HIGH4: Ref($high, 4) / $close
    HIGH3: Ref($high, 3) / $close
    HIGH2: Ref($high, 2) / $close
    HIGH1: Ref($high, 1) / $close
    HIGH0: $high / $close

    LOW59: Ref($low, 59) / $close
    LOW58: Ref($low, 58) / $close
    LOW57: Ref($low, 57) / $close
    LOW56: Ref($low, 56) / $close
    LOW55: Ref($low, 55) / $close
    LOW54: Ref($low, 54) / $close
    LOW53: Ref($low, 53) / $close
    LOW52: Ref($low, 52) / $close
    LOW51: Ref($low, 51) / $close
    LOW50: Ref($low, 50) / $close
    LOW49: Ref($low, 49) / $close
    LOW48: Ref($low, 48) / $close
    LOW47: Ref($low, 47) / $close
    LOW46: Ref($low, 46) / $close
    LOW45: Ref($low, 45) / $close
    LOW44: Ref($low, 44) / $close
    LOW43: Ref($low, 43) / $close
    LOW42: Ref($low, 42) / $close
    LOW41: Ref($low, 41) / $close
    LOW40: Ref($low, 40) / $close
    LOW39: Ref($low, 39) / $close
    LOW38: Ref($low, 38) / $close
    LOW37: Ref($low, 37) / $close
    LOW36: Ref($low, 36) / $close
    LOW35: Ref($low, 35) / $close
    LOW34: Ref($low, 34) / $close
    LOW33: Ref($low, 33) / $close
    LOW32: Ref($low, 32) / $close
    LOW31: Ref($low, 31) / $close
    LOW30: Ref($low, 30) / $close
    LOW29: Ref($low, 29) / $close
    LOW28: Ref($low, 28) / $close
    LOW27: Ref($low, 27) / $close
    LOW26: Ref($low, 26) / $close
    LOW25: Ref($low, 25) / $close
    LOW24: Ref($low, 24) / $close
    LOW23: Ref($low, 23) / $close
    LOW22: Ref($low, 22) / $close
    LOW21: Ref($low, 21) / $close
    LOW20: Ref($low, 20) / $close
    LOW19: Ref($low, 19) / $close
    LOW18: Ref($low, 18) / $close
    LOW17: Ref($low, 17) / $close
    LOW16: Ref($low, 16) / $close
    LOW15: Ref($low, 15) / $close
    LOW14: Ref($low, 14) / $close
    LOW13: Ref($low, 13) / $close
    LOW12: Ref($low, 12) / $close
    LOW11: Ref($low, 11) / $close
    LOW10: Ref($low, 10) / $close
    LOW9: Ref($low, 9) / $close
    LOW8: Ref($low, 8) / $close
    LOW7: Ref($low, 7) / $close
    LOW6: Ref($low, 6) / $close
    LOW5: Ref($low, 5) / $close
    LOW4: Ref($low, 4) / $close
    LOW3: Ref($low, 3) / $close
    LOW2: Ref($low, 2) / $close
    LOW1: Ref($low, 1) / $close
    LOW0: $low / $close

    VWAP59: Ref($vwap, 59) / $close
    VWAP58: Ref($vwap, 58) / $close
    VWAP57: Ref($vwap, 57) / $close
    VWAP56: Ref($vwap, 56) / $close
    VWAP55: Ref($vwap, 55) / $close
    VWAP54: Ref($vwap, 54) / $close
    VWAP53: Ref($vwap, 53) / $close
    VWAP52: Ref($vwap, 52) / $close
    VWAP51: Ref($vwap, 51) / $close
    VWAP50: Ref($vwap, 50) / $close
    VWAP49: Ref($vwap, 49) / $close
    VWAP48: Ref($vwap, 48) / $close
    VWAP47: Ref($vwap, 47) / $close
    VWAP46: Ref($vwap, 46) / $close
    VWAP45: Ref($vwap, 45) / $close
    VWAP44: Ref($vwap, 44) / $close
    VWAP43: Ref($vwap, 43) / $close
    VWAP42: Ref($vwap, 42) / $close
    VWAP41: Ref($vwap, 41) / $close
    VWAP40: Ref($vwap, 40) / $close
    VWAP39: Ref($vwap, 39) / $close
    VWAP38: Ref($vwap, 38) / $close
    VWAP37: Ref($vwap, 37) / $close
    VWAP36: Ref($vwap, 36) / $close
    VWAP35: Ref($vwap, 35) / $close
    VWAP34: Ref($vwap, 34) / $close
    VWAP33: Ref($vwap, 33) / $close
    VWAP32: Ref($vwap, 32) / $close
    VWAP31: Ref($vwap, 31) / $close
    VWAP30: Ref($vwap, 30) / $close
    VWAP29: Ref($vwap, 29) / $close
    VWAP28: Ref($vwap, 28) / $close
    VWAP27: Ref($vwap, 27) / $close
    VWAP26: Ref($vwap, 26) / $close
    VWAP25: Ref($vwap, 25) / $close
    VWAP24: Ref($vwap, 24) / $close
    VWAP23: Ref($vwap, 23) / $close
    VWAP22: Ref($vwap, 22) / $close
    VWAP21: Ref($vwap, 21) / $close
    VWAP20: Ref($vwap, 20) / $close
    VWAP19: Ref($vwap, 19) / $close
    VWAP18: Ref($vwap, 18) / $close
    VWAP17: Ref($vwap, 17) / $close
    VWAP16: Ref($vwap, 16) / $close
    VWAP15: Ref($vwap, 15) / $close
    VWAP14: Ref($vwap, 14) / $close
    VWAP13: Ref($vwap, 13) / $close
    VWAP12: Ref($vwap, 12) / $close
    VWAP11: Ref($vwap, 11) / $close
    VWAP10: Ref($vwap, 10) / $close
    VWAP9: Ref($vwap, 9) / $close
    VWAP8: Ref($vwap, 8) / $close
    VWAP7: Ref($vwap, 7) / $close
    VWAP6: Ref($vwap, 6) / $close
    VWAP5: Ref($vwap, 5) / $close
    VWAP4: Ref($vwap, 4) / $close
    VWAP3: Ref($vwap, 3) / $close
    VWAP2: Ref($vwap, 2) / $close
    VWAP1: Ref($vwap, 1) / $close
    VWAP0: $vwap / $close

    VOLUME59: Ref($volume, 59) / ($volume + 1e-12)
    VOLUME58: Ref($volume, 58) / ($volume + 1e-12)
    VOLUME57: Ref($volume, 57) / ($volume + 1e-12)
    VOLUME56: Ref($volume, 56) / ($volume + 1e-12)
    VOLUME55: Ref($volume, 55) / ($volume + 1e-12)
    VOLUME54: Ref($volume, 54) / ($volume + 1e-12)
    VOLUME53: Ref($volume, 53) / ($volume + 1e-12)
    VOLUME52: Ref($volume, 52) / ($volume + 1e-12)
    VOLUME51: Ref($volume, 51) / ($volume + 1e-12)
    VOLUME50: Ref($volume, 50) / ($volume + 1e-12)
    VOLUME49: Ref($volume, 49) / ($volume + 1e-12)
    VOLUME48: Ref($volume, 48) / ($volume + 1e-12)
    VOLUME47: Ref($volume, 47) / ($volume + 1e-12)
    VOLUME46: Ref($volume, 46) / ($volume + 1e-12)
    VOLUME45: Ref($volume, 45) / ($volume + 1e-12)
    VOLUME44: Ref($volume, 44) / ($volume + 1e-12)
    VOLUME43: Ref($volume, 43) / ($volume + 1e-12)
    VOLUME42: Ref($volume, 42) / ($volume + 1e-12)
    VOLUME41: Ref($volume, 41) / ($volume + 1e-12)
    VOLUME40: Ref($volume, 40) / ($volume + 1e-12)
    VOLUME39: Ref($volume, 39) / ($volume + 1e-12)
    VOLUME38: Ref($volume, 38) / ($volume + 1e-12)
    VOLUME37: Ref($volume, 37) / ($volume + 1e-12)
    VOLUME36: Ref($volume, 36) / ($volume + 1e-12)
    VOLUME35: Ref($volume, 35) / ($volume + 1e-12)
    VOLUME34: Ref($volume, 34) / ($volume + 1e-12)
    VOLUME33: Ref($volume, 33) / ($volume + 1e-12)
    VOLUME32: Ref($volume, 32) / ($volume + 1e-12)
    VOLUME31: Ref($volume, 31) / ($volume + 1e-12)
    VOLUME30: Ref($volume, 30) / ($volume + 1e-12)
    VOLUME29: Ref($volume, 29) / ($volume + 1e-12)
    VOLUME28: Ref($volume, 28) / ($volume + 1e-12)
    VOLUME27: Ref($volume, 27) / ($volume + 1e-12)
    VOLUME26: Ref($volume, 26) / ($volume + 1e-12)
    VOLUME25: Ref($volume, 25) / ($volume + 1e-12)
    VOLUME24: Ref($volume, 24) / ($volume + 1e-12)
    VOLUME23: Ref($volume, 23) / ($volume + 1e-12)
    VOLUME22: Ref($volume, 22) / ($volume + 1e-12)
    VOLUME21: Ref($volume, 21) / ($volume + 1e-12)
    VOLUME20: Ref($volume, 20) / ($volume + 1e-12)
    VOLUME19: Ref($volume, 19) / ($volume + 1e-12)
    VOLUME18: Ref($volume, 18) / ($volume + 1e-12)
    VOLUME17: Ref($volume, 17) / ($volume + 1e-12)
    VOLUME16: Ref($volume, 16) / ($volume + 1e-12)
    VOLUME15: Ref($volume, 15) / ($volume + 1e-12)
    VOLUME14: Ref($volume, 14) / ($volume + 1e-12)
    VOLUME13: Ref($volume, 13) / ($volume + 1e-12)
    VOLUME12: Ref($volume, 12) / ($volume + 1e-12)
    VOLUME11: Ref($volume, 11) / ($volume + 1e-12)
    VOLUME10: Ref($volume, 10) / ($volume + 1e-12)
    VOLUME9: Ref($volume, 9) / ($volume + 1e-12)
    VOLUME8: Ref($volume, 8) / ($volume + 1e-12)
    VOLUME7: Ref($volume, 7) / ($volume + 1e-12)
    VOLUME6: Ref($volume, 6) / ($volume + 1e-12)
    VOLUME5: Ref($volume, 5) / ($volume + 1e-12)
    VOLUME4: Ref($volume, 4) / ($volume + 1e-12)
    VOLUME3: Ref($volume, 3) / ($volume + 1e-12)
    VOLUME2: Ref($volume, 2) / ($volume + 1e-12)
    VOLUME1: Ref($volume, 1) / ($volume + 1e-12)
    VOLUME0: $volume / ($volume + 1e-12)
