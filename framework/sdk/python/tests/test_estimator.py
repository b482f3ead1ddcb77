import pickle
import unittest
from dataclasses import replace

import candlebench as cb
import numpy as np
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

WINDOWS = np.random.default_rng(1).normal(size=(400, 2, 4))
EXAMPLES = cb.Examples.of(WINDOWS, WINDOWS[:, -1, 3] / 100)
TRAIN, TEST = EXAMPLES[:300], EXAMPLES[300:]


def fit(prototype, params=None, train=TRAIN, seed=0):
    model = cb.estimator("model", prototype).new(params or {})
    fitted = model.fit(cb.Training(train, train[:0], seed=seed))
    return fitted, model.load(fitted.state)(TEST)


class Mean:
    def fit(self, x, y):
        self.mean = y.mean()

    def predict(self, x):
        return np.full(len(x), self.mean)


class EstimatorTest(unittest.TestCase):
    def test_missing_and_weighted_follow_the_estimator(self):
        for prototype, want in (
            (ExtraTreesClassifier(), (True, True)),
            (Ridge(), (False, True)),
            (KNeighborsClassifier(), (False, False)),
            (Mean(), (False, False)),
            (make_pipeline(StandardScaler(), Ridge()), (False, True)),
            (make_pipeline(StandardScaler(), SimpleImputer(), KNeighborsClassifier()), (True, False)),
            (make_pipeline(PCA(), ExtraTreesClassifier()), (False, True)),
            (make_pipeline("passthrough", ExtraTreesClassifier()), (True, True)),
        ):
            info = cb.estimator("model", prototype).info
            self.assertEqual((info.missing, info.weighted), want, prototype)
        info = cb.estimator("model", ExtraTreesClassifier(), missing=False, weighted=False).info
        self.assertFalse(info.missing or info.weighted)

    def test_a_weight_of_two_is_a_repeated_row(self):
        counts = 1 + TRAIN.classes
        weighted = replace(TRAIN, weights=counts.astype(np.float32))
        repeated = TRAIN[np.repeat(np.arange(len(TRAIN)), counts)]
        for prototype in (Ridge(100), make_pipeline("passthrough", make_pipeline(Ridge(100)))):
            np.testing.assert_allclose(fit(prototype, train=weighted)[1], fit(prototype, train=repeated)[1], atol=1e-6)

    def test_columns_follow_a_pick(self):
        sectors = np.array(["oil", None] * 200, object)
        picked = replace(EXAMPLES, extras={"sector": sectors}, weights=np.arange(400.0))[np.array([3, 4])]
        columns = picked.columns()
        self.assertEqual(list(columns), ["open", "high", "low", "close", "sector", "date", "symbol"])
        self.assertEqual((list(columns["sector"]), list(picked.weights)), ([None, "oil"], [3, 4]))
        np.testing.assert_allclose(columns["low"], WINDOWS[3:5, -1, 2], rtol=1e-6)

    def test_classifiers_give_probabilities(self):
        for prototype in (LogisticRegression(), RidgeClassifier(), VotingClassifier([("a", RidgeClassifier())])):
            scores = fit(prototype)[1]
            self.assertEqual(cb.estimator("model", prototype).info.output, "probability")
            self.assertTrue(np.all((scores >= 0) & (scores <= 1)))
            self.assertGreater(np.mean((scores > 0.5) == TEST.classes), 0.9)

    def test_anything_else_gives_returns(self):
        self.assertEqual(cb.estimator("model", Mean()).info.output, "return")
        np.testing.assert_allclose(fit(LinearRegression())[1], TEST.returns, atol=1e-6)
        np.testing.assert_allclose(fit(Mean())[1], TRAIN.returns.mean())

    def test_the_seed_reaches_into_a_pipeline(self):
        prototype = make_pipeline(StandardScaler(), ExtraTreesClassifier(3, random_state=0))
        first, again, other = (fit(prototype, seed=seed)[1].tolist() for seed in (2**64 - 1, 2**64 - 1, 5))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_simple_parameters_are_declared(self):
        info = cb.estimator("model", make_pipeline(Ridge(alpha=2))).info
        kinds = {param.name: param.kind for param in info.params}
        wanted = {"ridge__alpha": "float", "ridge__max_iter": "string", "ridge__positive": "bool"}
        wanted |= dict.fromkeys(["ridge__random_state", "ridge", "steps"])
        self.assertEqual({name: kinds.get(name) for name in wanted}, wanted)

    def test_parameters_are_set_on_a_copy(self):
        prototype = ExtraTreesClassifier(3, max_leaf_nodes=9, n_jobs=-1)
        state = fit(prototype, {"max_depth": "2", "max_features": "0.5", "criterion": "entropy"})[0].state
        got = pickle.loads(state)
        self.assertEqual((got.max_depth, got.max_features, got.criterion, got.n_jobs), (2, 0.5, "entropy", 1))
        self.assertEqual((got.max_leaf_nodes, prototype.max_depth), (9, None))

    def test_a_bad_value_is_refused_before_fitting(self):
        with self.assertRaisesRegex(ValueError, "'alpha' parameter of Ridge"):
            cb.estimator("model", make_pipeline(Ridge())).new({"ridge__alpha": -1})

    def test_one_class_gives_neutral_scores(self):
        fitted, scores = fit(LogisticRegression(), train=TRAIN[TRAIN.classes == 1])
        self.assertEqual(set(scores), {0.5})
        self.assertIn("one class", fitted.notes[0])

    def test_exhibits_lie_on_the_value_that_matters(self):
        scaled = make_pipeline(StandardScaler(), LogisticRegression())
        for prototype, kind in ((ExtraTreesClassifier(9), "importance"), (Ridge(), "filter"), (scaled, "filter")):
            (exhibit,) = fit(prototype)[0].exhibits
            self.assertEqual((exhibit.kind, np.argmax(exhibit.values)), (kind, 7))

    def test_there_is_no_exhibit_of_other_features(self):
        for prototype in (make_pipeline(PCA(8), Ridge()), Mean()):
            self.assertFalse(fit(prototype)[0].exhibits)

    def test_warnings_become_notes(self):
        self.assertIn("failed to converge", fit(LogisticRegression(max_iter=1))[0].notes[0])
