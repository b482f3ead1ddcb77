"""Each shape of DataFrame must reach bt with its own values at its own dates and symbols."""

from pathlib import Path

import candlebench as cb
import numpy as np
from client_case import FIELDS, RULE, ClientCase, make_prices, pd

CANDLE = {name: f"$raw_{name}" for name in FIELDS[:4]}


def seen(prices, formulas=CANDLE, **market):
    config = {"market": market, "features": {"encoding": "none", "window": 1, "formulas": {}}}
    config["features"]["formulas"] = {f"my_{name}": formula for name, formula in formulas.items()}
    table = cb.features(config, prices=prices, progress=False)
    return table.rename(columns=lambda name: name.removeprefix("my_"))


class FramesTest(ClientCase):
    def setUp(self):
        super().setUp()
        self.long = make_prices()
        self.indexed = self.long.set_index(["date", "symbol"])
        self.by_symbol = {name: rows.droplevel("symbol") for name, rows in self.indexed.groupby("symbol")}

    def assert_same(self, got, want):
        self.assertEqual(list(got.index), list(want.index))
        np.testing.assert_allclose(got, want[got.columns], rtol=1e-6)

    def test_prices_in_every_shape(self):
        long, indexed = self.long, self.indexed
        yahoo = indexed.rename(columns=str.title).unstack().rename_axis(index="Date", columns=["Price", "Ticker"])
        zones = dict(zip(self.by_symbol, ["Asia/Tokyo", "America/New_York", "Asia/Tokyo"], strict=True))
        shapes = {
            "long": long,
            "shuffled": long.sample(frac=1, random_state=1),
            "indexed": indexed,
            "unnamed levels": indexed.swaplevel().rename_axis([None, None]),
            "index kept as columns": long.set_index(["date", "symbol"], drop=False),
            "date index": long.set_index("date").rename_axis(None),
            "qlib": indexed.swaplevel().rename_axis(["instrument", "datetime"]).add_prefix("$").astype("float32"),
            "qlib handler": pd.concat({"feature": indexed}, axis=1),
            "yfinance": yahoo,
            "yfinance by ticker": yahoo.swaplevel(axis=1),
            "yfinance, unnamed": yahoo.swaplevel(axis=1).rename_axis(index=None, columns=[None, None]),
            "yfinance, index reset": yahoo.reset_index(),
            "dict": self.by_symbol,
            "dict of long frames": dict(list(long.groupby("symbol"))),
            "dict of downloads": {name: yahoo.loc[:, (slice(None), [name])] for name in self.by_symbol},
            "dict in two zones": {name: rows.tz_localize(zones[name]) for name, rows in self.by_symbol.items()},
            "concatenated": pd.concat({name: rows.reset_index() for name, rows in self.by_symbol.items()}),
            "midnight in Tokyo": long.assign(date=long.date.dt.tz_localize("Asia/Tokyo")),
            "offsets that differ": long.assign(
                date=[date.tz_localize(zones[name]) for date, name in zip(long.date, long.symbol, strict=True)]
            ),
            "dates as text": long.assign(date=long.date.dt.strftime("%Y-%m-%d")),
            "dates as numbers": long.assign(date=long.date.dt.strftime("%Y%m%d").astype(int)),
            "dates as objects": long.assign(date=long.date.dt.date),
            "periods": long.assign(date=long.date.dt.to_period("D")),
            "categories": long.astype({"symbol": "category", "date": "category"}),
            "nullable": long.convert_dtypes(),
            "arrow": long.convert_dtypes(dtype_backend="pyarrow"),
            "a column of anything": long.assign(note=[1, "a", None] * 60),
        }
        for name, prices in shapes.items():
            with self.subTest(name):
                self.assert_same(seen(prices), indexed)
        pd.testing.assert_frame_equal(long, make_prices())

    def test_closes_alone(self):
        lower = self.indexed.rename(index=str.lower, level="symbol")
        tickers = self.indexed.close.unstack().rename_axis(columns=None)
        for prices, want in ((lower.close, lower), (lower.close.unstack(), lower), (tickers, self.indexed)):
            self.assert_same(seen(prices, {"close": "$raw_close"}), want)

    def test_one_symbol_and_its_scores(self):
        one = self.by_symbol["AAA"]
        signal = one.close.pct_change()
        result = cb.run(prices=one, scores=signal, progress=False)
        np.testing.assert_array_equal(result.predictions.scores.xs("prices", level="symbol"), signal[1:])

    def test_symbols_stay_as_they_are(self):
        for symbols in (["000001", "0700", "NA"], [1, 10, 700], [1.0, 10.0, 700.0], ["-X", "=Y", "BTC/USD"]):
            prices = make_prices(symbols)
            want = {str(symbol).removesuffix(".0") for symbol in symbols}
            for shape in (prices.astype({"symbol": "category"}), prices.pivot(index="date", columns="symbol")):
                with self.subTest(symbols):
                    result = cb.run(RULE, prices=shape, progress=False)
                    self.assertEqual(set(result.predictions.index.unique("symbol")), want)
                    self.assertEqual(set(result.trades.symbol), want)

    def test_a_gap_is_not_filled(self):
        holed = self.indexed.drop(self.indexed.index[[0, 31]])
        self.assert_same(seen(holed.unstack()), holed)
        self.assertEqual(self.warnings(), "")
        self.assert_same(seen(holed.reindex(self.indexed.index)), holed)
        self.assertIn("2 rows", self.warnings())

    def test_times_of_day_come_back_in_utc(self):
        days = pd.bdate_range("2020-03-02", periods=10)  # The clocks change on the 8th.
        local = pd.DatetimeIndex([day + pd.Timedelta(hours=hour) for day in days for hour in range(10, 16)])
        hours = local.tz_localize("America/New_York")
        prices = self.long.assign(date=hours.repeat(3))
        result = cb.run(RULE, prices=prices, progress=False)
        want = list(hours.tz_convert(None)[2:])
        self.assertEqual(list(result.predictions.index.unique("date")), want)
        self.assertEqual(list(result.equity.index), want)

    def test_scores_in_every_shape(self):
        scores = self.indexed.close.rename("anything") - self.indexed.open
        scores.iloc[7] = np.nan
        shapes = {
            "series": scores,
            "qlib": scores.rename_axis(["datetime", "instrument"]).to_frame("score"),
            "long": scores.rename("pred").reset_index(),
            "wide": scores.unstack().rename_axis(index=None, columns=None),
            "dict": {name: rows.droplevel("symbol") for name, rows in scores.groupby("symbol")},
        }
        for name, shape in shapes.items():
            with self.subTest(name):
                got = cb.run(prices=self.long, scores=shape, progress=False).predictions.scores.dropna()
                self.assertEqual(got.to_dict(), scores.dropna().to_dict())

    def test_side_tables_are_known_only_after_their_lag(self):
        sizes = pd.Series({"AAA": 1, "LOW": 2, "NA": 3}, name="size")
        eps = pd.DataFrame({"AAA": [1.5], "LOW": [2.5], "NA": [3.5]}, [pd.Timestamp("2020-01-14")])
        vix = self.by_symbol["AAA"].close.rename("vix")
        tables = [sizes, {"path": eps, "name": "eps", "lag": "7d"}, vix]
        got = seen(self.long, {"size": "$size", "eps": "$eps", "vix": "$vix"}, tables=tables).xs("LOW", level="symbol")
        self.assertEqual(set(got["size"]), {2})
        self.assertEqual(got.eps.first_valid_index(), pd.Timestamp("2020-01-21"))
        np.testing.assert_allclose(got.vix, vix, rtol=1e-6)

    def test_every_table_gives_what_its_file_would(self):
        dates = self.long.date.unique()
        ends = [pd.NaT, dates[30], pd.NaT]
        frames = {
            "benchmark": self.by_symbol["AAA"].close,
            "membership": pd.DataFrame({"symbol": list(self.by_symbol), "start": dates[0], "end": ends}),
            "actions": pd.DataFrame({"symbol": ["NA"], "date": dates[20], "action": "dividend", "value": 0.5}),
            "risk_free": pd.Series(0.03, dates, name="rate").rename_axis("date"),
        }
        files = {name: Path(f"{name}.csv") for name in frames}
        for name, frame in frames.items():
            frame.to_csv(files[name], index=isinstance(frame, pd.Series))
        given, filed, plain = (
            cb.run(RULE, {"market": market}, prices=self.long, progress=False) for market in (frames, files, {})
        )
        self.assertEqual(given.summary["inputs"]["data"], filed.summary["inputs"]["data"])
        pd.testing.assert_frame_equal(given.equity, filed.equity)
        self.assertFalse(given.equity.equals(plain.equity))

    def test_a_bad_frame_is_named(self):
        for prices, message in (
            (self.long[:0], "market.path: the DataFrame has no rows"),
            (self.long[["date", "symbol", "close", "close"]], "two columns named 'close'"),
            (self.long.drop(columns="date"), "<DataFrame market.path>.* date"),
            (self.long.drop(columns="low"), "<DataFrame market.path>.* none for low"),
        ):
            with self.subTest(message), self.assertRaisesRegex(cb.InputError, message):
                seen(prices)
        with self.assertRaisesRegex(TypeError, "prices="):
            cb.run(self.long)
