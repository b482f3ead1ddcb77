"""Estimators from scikit-learn as models."""

import candlebench as cb
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

cb.serve(
    cb.estimator("boosting", HistGradientBoostingClassifier(max_depth=3, early_stopping=False)),
    cb.estimator("ridge", make_pipeline(StandardScaler(), Ridge())),
)
