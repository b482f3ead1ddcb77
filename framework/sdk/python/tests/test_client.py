"""Configs going in, results coming out, and what happens between."""

import contextlib
import html
import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from unittest import mock

import candlebench as cb
import numpy as np
from client_case import BT, RULE, ClientCase, make_prices, pd, plugin

SMALL = {"market": {"synthetic": {"symbols": 8, "bars": 300}}, "split": {"use": "holdout"}}


def run(*configs, **options):
    return cb.run(*configs, **{"progress": False, **options})


def kept_frames():
    return list(Path("runs/.frames").iterdir())


class ConfigsTest(ClientCase):
    def test_dicts_files_and_starters_merge_in_order(self):
        make_prices(list("ABCDEF")).to_csv("prices.csv", index=False)
        Path("mine.yaml").write_text("execution: {capital: 5000}\nmarket: {from: 2020-02-03}")
        first = {"execution.capital": np.int64(1), "market": {"path": Path("prices.csv"), "symbols": {"A", "B"}}}
        last = {"include": "costs/free.yaml", "market.from": pd.Timestamp("2020-01-13")}
        result = run(first, RULE, "mine.yaml", last)
        self.assertEqual(result.summary["name"], "mine")
        self.assertEqual(result.summary["assumed"]["capital"], 5000)
        self.assertEqual(result.summary["data"]["symbols"], 2)
        self.assertEqual(result.summary["data"]["period"][0], "2020-01-13")
        self.assertEqual(result.trades.cost.sum(), 0)

    def test_a_starter_by_name(self):
        self.assertIn("factors/alpha158", cb.starters())
        table = cb.features("factors/alpha158", prices=make_prices(), progress=False)
        self.assertEqual(table.shape, (180, 158))
        with self.assertRaisesRegex(cb.InputError, "no config file momentun, and no starter"):
            run("momentun")

    def test_a_fault_has_bts_message(self):
        with self.assertRaisesRegex(cb.InputError, r"^strategy\.quantil: .*quantile"):
            run(RULE, SMALL, {"strategy": {"use": "long-short", "quantil": 0.1}})
        with self.assertRaisesRegex(TypeError, "models.m: a config cannot hold <class"):
            run({"models": {"m": cb.Model}})
        with mock.patch.dict(os.environ, CANDLEBENCH_BT="absent"), self.assertRaisesRegex(cb.RunError, "absent"):
            run(RULE, SMALL)


class ResultsTest(ClientCase):
    def test_a_run_is_the_commands_and_its_config_runs_again(self):
        result = run(RULE, prices=make_prices())
        again = subprocess.run([BT, "run", result.path / "config.yaml", "--json"], capture_output=True, check=True)
        account = json.loads(again.stdout)["models"]["rule"]["portfolio"]
        self.assertEqual(result.metrics.loc["rule", "portfolio.sharpe"], account["sharpe"])
        self.assertAlmostEqual(result.equity.rule.iloc[-1], 1e6 * (1 + account["total_return"]))
        self.assertAlmostEqual(result.trades.cost.sum(), account["costs"]["commission"]["paid"])
        self.assertEqual(list(result.predictions.columns), ["fold", "label", "return", "rule"])

        listed = cb.runs()
        self.assertEqual(list(listed.index), [2, 1])
        pd.testing.assert_frame_equal(cb.load(listed.out[1]).equity, result.equity)
        self.assertEqual(len(cb.runs(name="other")), 0)
        with self.assertRaisesRegex(cb.InputError, "not a folder of results"):
            cb.load("runs")

    def test_the_verdict_and_the_caveats_come_first(self):
        result = run({"models": {"<b>": RULE["models"]["rule"]}}, prices=make_prices())
        for shown in (repr(result), html.unescape(result._repr_html_())):
            text = " ".join(shown.split())
            places = [text.index(part) for part in (*result.verdict.splitlines(), *result.caveats, "max_drawdown")]
            self.assertEqual(places, sorted(places))
        self.assertTrue(repr(result).startswith(result.verdict[:20]))
        self.assertNotIn("><b><", result._repr_html_())
        self.assertIn("<base href=", html.unescape(result.report()._repr_html_()))

    def test_a_result_never_reads_a_later_runs_tables(self):
        first = run(RULE, prices=make_prices(), out="out")
        run(RULE, prices=make_prices(seed=2), out="out")
        with self.assertRaisesRegex(cb.InputError, "replaced"):
            _ = first.equity

    def test_a_comparison(self):
        make_prices(seed=2).to_csv("b.csv", index=False)
        Path("c.yaml").write_text("market: {path: b.csv}")
        frame = make_prices()
        markets = {"a 1": frame, "b": "b.csv", "c": "c.yaml", "d": {"include": "costs/free", "market.path": frame}}
        compared = cb.compare(RULE, markets=markets, progress=False)
        self.assertEqual(list(compared.metrics.index), [(name, "rule") for name in markets])
        self.assertEqual(len(compared.differences), 6)
        pd.testing.assert_frame_equal(compared.markets["a 1"].equity, run(RULE, prices=frame).equity)
        self.assertEqual(compared.markets["d"].trades.cost.sum(), 0)
        self.assertTrue(repr(compared).startswith("a 1: " + compared.markets["a 1"].verdict[:20]))

    def test_a_factor_study(self):
        config = {"features.formulas": {"shadow": "(Less($open, $close) - $low) / $close"}, "factors.horizons": [1, 2]}
        part, whole = (cb.factors(SMALL, config, all_dates=every, progress=False) for every in (False, True))
        self.assertEqual(list(part.metrics.index), [("shadow", 1), ("shadow", 2)])
        self.assertLess(part.metrics.dates.iloc[0], whole.metrics.dates.iloc[0])
        self.assertIsInstance(cb.load(part.path), cb.FactorStudy)
        self.assertIn("rank_ic", part._repr_html_())


class StoreTest(ClientCase):
    def test_frames_last_as_long_as_a_run_names_them(self):
        first, second = (run(RULE, prices=make_prices()) for _ in range(2))
        self.assertEqual(len(kept_frames()), 1)
        shutil.rmtree(first.path)
        second.path.rename("runs/renamed")
        for seed in range(2, 5):
            run(RULE, prices=make_prices(seed=seed), out="runs/replaced")
        with self.assertRaises(cb.InputError):
            run(RULE, {"seeed": 1}, prices=make_prices(seed=9))
        self.assertEqual(len(kept_frames()), 2)
        self.assertEqual(run("runs/renamed/config.yaml").summary["inputs"], second.summary["inputs"])

    def test_a_run_does_not_remove_the_frames_of_one_under_way(self):
        def run_another(stage, done):
            if stage == "Reading the market":
                run(RULE, prices=make_prices(seed=2))
                self.assertEqual(len([entry for entry in kept_frames() if not entry.name.startswith("in-use")]), 2)

        outer = run(RULE, prices=make_prices(), progress=run_another)
        self.assertEqual(run(outer.path / "config.yaml").summary["inputs"], outer.summary["inputs"])


class ProcessTest(ClientCase):
    def setUp(self):
        super().setUp()
        self.printed = self.enter(contextlib.redirect_stderr(io.StringIO()))

    def test_progress_and_what_a_plugin_prints(self):
        stages = []
        run(SMALL, plugin("plugin.py"), {"models.m.use": "py/bulk"}, progress=lambda stage, _: stages.append(stage))
        self.assertEqual(stages[0], "Reading the market")
        self.assertIn("Training (1 fit)", stages)
        self.assertIn("py: fitting\n", self.printed.getvalue())
        run(RULE, SMALL, progress=True)
        self.assertIn("Reading the market\n", self.printed.getvalue())

    def test_a_failed_model_leaves_the_others(self):
        faulty = [SMALL, plugin("plugin.py"), {"models.bad": {"use": "py/faulty", "fault": "raise"}}]
        whole = run(RULE, SMALL, out="out")
        result = run(RULE, *faulty, out="out")
        self.assertEqual(list(result.metrics.index), ["rule"])
        self.assertIn("on purpose", result.failed["bad"])
        self.assertIn("on purpose", repr(result))
        self.assertIn("model bad failed", self.warnings())
        self.assertEqual(result.path, whole.path.with_name("out-failed"))
        self.assertIn("out-failed", self.warnings())
        with self.assertRaisesRegex(cb.RunError, "model bad failed: .*on purpose"):
            run(*faulty)

    def test_an_interrupt_stops_bt_and_its_plugins(self):
        server = self.enter(socket.create_server(("127.0.0.1", 0)))
        server.settimeout(60)
        hung = {}

        def interrupt():
            hung["connection"] = server.accept()[0]
            hung["connection"].settimeout(60)
            hung["connection"].recv(1)
            hung["since"] = time.monotonic()
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        threading.Thread(target=interrupt).start()
        model = {"use": "py/faulty", "fault": "hang", "port": server.getsockname()[1]}
        with self.assertRaises(KeyboardInterrupt):
            run(plugin("plugin.py"), {"models.m": model, "split.use": "holdout"}, prices=make_prices(days=300))
        with hung["connection"] as connection:
            self.assertEqual(connection.recv(1), b"")  # It closes once the plugin and its child have both ended.
        self.assertLess(time.monotonic() - hung["since"], 20)
        self.assertEqual(kept_frames(), [])

    def test_a_plugin_does_not_load_the_client(self):
        code = "import sys; from candlebench import *; print(*sys.modules)"
        loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
        self.assertEqual({"pandas", "pyarrow", "candlebench.client"} & set(loaded), set())
        self.assertEqual(set(cb.client.__all__), set(dir(cb)) - set(cb.__all__))

    def test_a_new_plugins_copy_of_the_package_has_the_client(self):
        subprocess.run([BT, "plugin", "new", "mine", "--lang", "python"], capture_output=True, check=True)
        code = (
            "import candlebench as cb, plugin; "
            "print(cb.__file__, plugin.Logistic().fit(cb.samples('config.yaml', progress=False)).parameters)"
        )
        shown = subprocess.check_output([sys.executable, "-c", code], cwd="mine", text=True)
        self.assertEqual(shown.split(), [str(self.folder / "mine/candlebench/__init__.py"), "9"])
