"""scikit-learn estimators as forecasts."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

from support import related
from twowave import contrast, evaluate, predict

X, Y = related(400, 1)


def test_a_model_that_fits_its_own_cases_perfectly_still_covers():
    assert evaluate(X, Y, DecisionTreeRegressor()).covered.mean() == pytest.approx(0.8, abs=0.05)


def test_errors_are_held_out_by_whole_clusters():
    school = np.arange(400) // 10
    x, y = X[school] + X / 1000, 3 * Y[school + 100] + Y / 3  # the baseline all but names a school
    found = evaluate(x, y, KNeighborsRegressor(3), clusters=school)
    assert found.covered.mean() == pytest.approx(0.8, abs=0.1)


def test_a_classifiers_score_is_the_brier_score_of_its_held_out_probabilities():
    x, yes = X[:30], Y[:30] > 0
    model = LogisticRegression()
    p = cross_val_predict(model, x[:, None], yes, cv=LeaveOneOut(), method="predict_proba")[:, 1]
    assert evaluate(x, yes, model).crps.to_numpy() == pytest.approx((p - yes) ** 2)
    expected = model.fit(x[:, None], yes).predict_proba([[1]])[0]
    assert predict(x, yes * 2.5, model, [1]).loc[0, ["p_0", "p_2.5"]].tolist() == pytest.approx(
        expected
    )


def test_a_fold_with_one_class_gets_an_answer():
    assert evaluate(X[:12], np.arange(12) == 0, LogisticRegression()).crps[0] == 1


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), RandomForestRegressor(3)),
        GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [4, 5, 6]}, cv=KFold(2, shuffle=True)),
    ],
)
def test_the_seed_settles_all_randomness_and_alters_nothing(model):
    before = repr(model), np.random.get_state()[1].tolist()
    one, same, other = (predict(X[:40], Y[:40], model, X[40:50], seed=k) for k in (1, 1, 2))
    assert one.equals(same) and not one.equals(other)
    assert (repr(model), np.random.get_state()[1].tolist()) == before


def test_a_pipeline_may_code_categories_itself():
    arm = pd.DataFrame({"arm": ["a", "b"] * 200})
    coded = make_column_transformer((OneHotEncoder(), ["arm"]), remainder="passthrough")
    y = Y + 3 * (arm.arm == "b").to_numpy()
    own, ours = (
        predict(X, y, model, [0, 0], columns=arm, new_columns=arm[:2])
        for model in (make_pipeline(coded, LinearRegression()), LinearRegression())
    )
    pd.testing.assert_frame_equal(own, ours)
    assert ours["median"].tolist() == pytest.approx([0, 3], abs=0.3)


def test_it_is_compared_and_follows_the_log_scale():
    x, y = np.log(np.exp(X) + 1), np.exp(Y)
    assert contrast(x, y, "raw", LinearRegression(), seed=1, scale="log").verdict == "second_better"
    assert (evaluate(x, y, LinearRegression(), scale="log").lower > 0).all()


@pytest.mark.parametrize(
    ("model", "columns", "cause"),
    [
        (LinearSVC(), None, "has no predict_proba"),
        (StandardScaler(), None, "has no predict"),
        (LinearRegression, None, "is a class"),
        (LinearRegression(), {"post": Y}, "'post' is the follow-up itself"),
    ],
)
def test_clear_stops(model, columns, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(X, Y, model, columns=columns)


def test_a_forest_on_several_threads_gives_the_digits_of_one():
    one, several = (RandomForestRegressor(40, n_jobs=jobs) for jobs in (1, 4))
    first, second = (predict(X[:60], Y[:60], forest, X.repeat(9)) for forest in (one, several))
    assert first.equals(second)
