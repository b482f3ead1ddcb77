"""LightGBM, predicting how far each stock's return will be from that of the day's typical stock."""

from dataclasses import dataclass

import candlebench as cb
import lightgbm as lgb
import numpy as np
from numpy.typing import NDArray


@dataclass
class Boosting(cb.Model):
    rounds: int = cb.param(300, "the most trees", min=1)
    patience: int = cb.param(20, "stop after this many trees that do not improve the validation loss", min=1)
    leaves: int = cb.param(15, "leaves in a tree", min=2, max=4096)
    leaf_samples: int = cb.param(200, "the fewest examples in a leaf", min=1)
    rate: float = cb.param(0.05, "the learning rate", above=0, max=1)
    feature_share: float = cb.param(0.8, "the share of the features that a tree may use", above=0, max=1)

    def fit(self, data: cb.Training) -> cb.Fitted:
        settings = {
            "objective": "regression",
            "num_leaves": self.leaves,
            "min_data_in_leaf": self.leaf_samples,
            "learning_rate": self.rate,
            "feature_fraction": self.feature_share,
            "seed": data.seed % 2**31,
            # Together these give the same trees on any number of threads.
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        train = lgb.Dataset(data.train.features(), target(data.train), weight=data.train.weights)
        validation = []
        if len(data.validation):
            later = data.validation
            validation.append(train.create_valid(later.features(), target(later), weight=later.weights))
            settings["early_stopping_round"] = self.patience
        booster = lgb.train(
            settings,
            train,
            self.rounds,
            validation,
            callbacks=[lambda step: data.progress((step.iteration + 1) / self.rounds)],
        )
        text = booster.model_to_string()  # Up to the best round, if training stopped early.
        leaves = sum(tree["num_leaves"] for tree in booster.dump_model()["tree_info"])
        return cb.Fitted(text.encode(), parameters=leaves)

    def load(self, state: bytes) -> cb.Scorer:
        booster = lgb.Booster(model_str=state.decode())
        return lambda samples: np.asarray(booster.predict(samples.features()))


def target(examples: cb.Examples) -> NDArray[np.float32]:
    """Clip the returns, since a few takeovers and crashes would otherwise be most of the squared error."""
    return np.clip(examples.returns, np.float32(-0.2), np.float32(0.2))


if __name__ == "__main__":
    cb.serve(
        cb.define(
            "returns",
            "boosted trees",
            Boosting,
            output="return",
            independent=True,
            threaded=True,
            missing=True,
            weighted=True,
        )
    )
