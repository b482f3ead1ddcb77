"""A fit in this process must be the fit of a real run."""

import candlebench as cb
import numpy as np
from client_case import RULE, ClientCase, make_prices, pd, plugin
from digest import PLAIN, Digest

BASE = {
    **plugin("digest.py"),
    "features": {"window": 3, "formulas": {"trend": "Return($close, 10)"}, "extras": {"size": "$volume"}},
    "split": {"test_from": pd.Timestamp("2020-10-01"), "test": "3m"},
    "label": {"horizon": 3, "weights": {"half_life": "3m"}},
}


class SamplesTest(ClientCase):
    def setUp(self):
        super().setUp()
        self.given = {"prices": make_prices(list("ABCDEF"), 300), "progress": False}

    def test_each_fit_is_that_of_the_run(self):
        models = {
            "drawn": {"use": "py/plain", "penalty": 3, "seeds": 2, "train_samples": 400},
            "whole": {"use": "py/all", "relative": True},
            "searched": {"use": "py/plain", "search": {"penalty": [0.1, 1000], "features": {"window": [2, 4]}}},
        }
        result = cb.run(BASE, {"models": models}, **self.given)
        self.assertEqual(len(result.summary["folds"]), 2)
        digests = set()
        for name, replicate in (("drawn", 0), ("drawn", 1), ("whole", 0), ("searched", 0)):
            for number in (0, -1):
                fold = cb.samples(BASE, {"models": models}, model=name, fold=number, replicate=replicate, **self.given)
                digest = fold.fit(fold.build(Digest)).notes[0]
                self.assertIn(f"{name}: {digest}", result.warnings)
                digests.add(digest)
                test_from = np.datetime64(result.summary["folds"][number]["test"][0])
                self.assertLess(fold.train.times.max(), fold.validation.times.min())
                self.assertLess(fold.validation.times.max(), test_from)
        self.assertEqual(len(digests), 8)

    def test_a_fold_as_a_frame(self):
        config = [BASE, {"models.m": {"use": "py/all", "penalty": 2}}]
        fold = cb.samples(*config, **self.given)
        self.assertEqual(fold.build(PLAIN), Digest(2))
        self.assertIsInstance(Digest().fit(fold), cb.Fitted)
        frame = fold.frame()
        np.testing.assert_array_equal(frame["close[-2]"], fold.train.windows()[:, 0, 3])
        np.testing.assert_array_equal(frame["trend"], fold.train.windows()[:, -1, 4])
        np.testing.assert_array_equal(frame["weight"], fold.train.weights)
        np.testing.assert_array_equal(frame["label"].isna(), ~fold.train.labelled)
        table = cb.features(*config, label=True, **self.given)
        known = fold.frame("validation")["return"].dropna()
        np.testing.assert_allclose(known, table.label.loc[known.index], atol=1e-7)

    def test_a_fit_that_there_is_not(self):
        two = {"models": {"a": {"use": "mlp/mlp"}, "b": {"use": "mlp/mlp"}}}
        for config, choice, message in (
            (RULE, {}, "no model of this config is trained"),
            (two, {}, "name the model .*: a, b"),
            (two, {"model": "c"}, 'no trained model "c"'),
            (two, {"model": "a", "fold": 2}, "no fold 2; choose from 0 to 1"),
            (two, {"model": "a", "replicate": 1}, "no replicate 1"),
        ):
            with self.subTest(message), self.assertRaisesRegex(cb.InputError, message):
                cb.samples(BASE, config, **choice, **self.given)
