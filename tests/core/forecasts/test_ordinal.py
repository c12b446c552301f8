import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats
from statsmodels.discrete.discrete_model import Logit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from twowave import Ordinal, crps, evaluate, predict, quantile
from twowave.core.bounds import Bounds
from twowave.core.cases import deal, gather


def cohort(n, values=None, r=0.5, seed=0):
    """Two waves, cut into that many values, and two covariates."""
    random = np.random.default_rng([seed, n])
    x, age, noise = random.normal(size=(3, n))
    arm = np.arange(n) % 2
    y = r * x + 0.3 * age + 0.5 * arm + np.sqrt(1 - r * r) * noise
    if values:
        x, y = np.digitize([x, y], np.linspace(-1.5, 1.5, values + 1)[1:-1]).astype(float)
    return x, y, pd.DataFrame({"age": 50 + 10 * age, "arm": np.array(["a", "b"])[arm]})


def fitted(forecast, x, y, columns=None, clusters=None):
    cases = forecast.prepare(gather(x, y, Bounds(), columns=columns, clusters=clusters))
    return forecast.model(cases), cases


def numeric(x, z):
    score = x if len(set(x)) == 2 else special.ndtri(stats.rankdata(x) / (len(x) + 1))
    return np.column_stack([z.age, z.arm == "b", score])


def error(estimate):
    return np.linalg.norm(estimate.moves)


def test_two_values_are_logistic_regression():
    x, y, z = cohort(500, 2)
    model, cases = fitted(Ordinal(covariates=z), x, y)
    peer = Logit(y, np.column_stack([np.ones(500), numeric(x, z)])).fit(disp=0, cov_type="HC0")
    assert model(cases).weights[:, 1] == pytest.approx(peer.predict(), abs=0.002)
    terms = model.terms()
    assert list(terms) == ["intercept, above 0", "age", "arm = b", "baseline"]
    assert [term.value for term in terms.values()] == pytest.approx(peer.params, rel=0.01)
    assert [error(term) for term in terms.values()] == pytest.approx(peer.bse, rel=0.06)


def test_a_scale_is_proportional_odds_and_its_terms_give_the_forecast():
    x, y, z = cohort(400, 5)
    model, cases = fitted(Ordinal(covariates=z), x, y)
    peer = OrderedModel(y, numeric(x, z), distr="logit").fit(method="bfgs", disp=0)
    assert model(cases).weights == pytest.approx(peer.predict(), abs=0.002)
    b = {name: term.value for name, term in model.terms().items()}
    own = np.array([b.get(f"baseline = {value:g}", 0) for value in x])
    odds = b["intercept, above 2"] + own + b["age"] * z.age + b["arm = b"] * (z.arm == "b")
    assert special.expit(odds).tolist() == pytest.approx(model(cases).weights[:, 3:].sum(axis=1))


def test_many_values_have_intercepts_at_the_deciles():
    x, y, _ = cohort(100)
    model, cases = fitted(Ordinal(curve=False), x, y)
    b = {name: term.value for name, term in model.terms().items()}
    assert len(b) == 10
    odds = b[f"intercept, above {quantile(y, 0.3):.7g}"]
    odds += b["baseline's normal score"] * special.ndtri(stats.rankdata(x) / 101)
    assert special.expit(odds) == pytest.approx(model(cases).weights[:, 30:].sum(axis=1))


def test_the_fit_is_the_top_of_the_penalised_likelihood():
    x, y, z = cohort(25, 4, r=0.9)
    design, levels = stats.zscore(numeric(x, z)), np.unique(y, return_inverse=True)[1]

    def weights(p):
        cuts = np.r_[-np.inf, p[3] + np.r_[0, np.exp(p[4:]).cumsum()], np.inf]
        return np.diff(special.expit(cuts - (design @ p[:3])[:, None]))

    def loss(p):
        return p[:3] @ p[:3] / 8 - np.log(weights(p)[np.arange(25), levels]).sum()

    model, cases = fitted(Ordinal(covariates=z), x, y)
    best = optimize.minimize(loss, np.zeros(6)).x
    assert model(cases).weights == pytest.approx(weights(best), abs=1e-5)


@pytest.mark.parametrize("values", [2, 5, None])
@pytest.mark.parametrize(
    ("options", "held"),
    [
        ({}, {}),
        ({"covariates": ["age"], "by": "arm"}, {}),
        ({"slope": 0, "covariates": ["arm"]}, {"clusters": np.arange(30) // 5}),
        ({"most_values": 4, "curve": True}, {"folds": 3}),
        ({"folds_above": 29, "folds": 4}, {}),
    ],
)
def test_held_out_scores_are_those_of_literal_refits(values, options, held):
    x, y, z = cohort(30, values)
    found = evaluate(x, y, Ordinal(**options), columns=z, seed=3, level=0.6, **held)
    folds = held.get("clusters", np.arange(30))
    if "folds" in held | options:
        folds = deal(folds, (held | options)["folds"], 3)
    cases = Ordinal(**options).prepare(gather(x, y, Bounds(), columns=z))
    for case in range(0, 30, 3):
        model = Ordinal(**options).fit(cases.part(np.flatnonzero(folds != folds[case])))
        support, (weights,) = model(cases.part(np.array([case])).hidden())
        assert found.crps[case] == pytest.approx(crps(support, y[case], weights), abs=1e-8)
        assert found.upper[case] == quantile(support, 0.8, weights)


@pytest.mark.parametrize("values", [2, 5, None])
def test_with_no_terms_it_is_raw(values):
    x, y, _ = cohort(41, values)
    pd.testing.assert_frame_equal(evaluate(x, y, Ordinal(0)), evaluate(x, y, "raw"))


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([0] * 10 + [1] * 10, [0] * 10 + [1] * 10),
        (range(20), range(20)),
        (range(20), [0] * 19 + [1]),
        (range(20), [3] * 20),
        ([0.1] * 20, range(20)),
        ([*range(19), 1e12], 1e9 + np.arange(20) % 3),
        ([1, 2], [1, 2]),
    ],
    ids=["separated", "in order", "rare", "one value", "one baseline", "huge", "two cases"],
)
def test_awkward_cohorts_get_finite_answers_that_were_seen(x, y):
    assert np.isfinite(evaluate(x, y, "ordinal").to_numpy(float)).all()
    assert np.isin(predict(x, y, "ordinal", [-5, 0.5, 1e15]).iloc[:, :3], y).all()
    model, cases = fitted(Ordinal(), x, y)
    for estimate in [*model.terms().values(), model.mean(cases)]:
        assert np.isfinite([estimate.value, error(estimate)]).all()


def test_only_the_order_of_baselines_matters():
    x, y, _ = cohort(40)
    pd.testing.assert_frame_equal(evaluate(x, y, "ordinal"), evaluate(np.exp(x), y, "ordinal"))


def test_merged_values_were_seen_and_cost_little():
    x, y, _ = cohort(1500, r=0.9)
    y = np.maximum(np.exp(y) - 0.5, 0)
    model, _ = fitted(Ordinal(most_values=60), x, y)
    assert len(model.values) <= 60
    assert np.isin(model.values, y).all()
    merged, whole = (evaluate(x, y, Ordinal(most_values=k), folds=3).crps for k in (60, 1500))
    assert merged.mean() == pytest.approx(whole.mean(), rel=0.005)


def test_it_curves_unless_the_baseline_is_coarse():
    x, noise, _ = cohort(150, r=0)
    y = x * x + noise / 2
    usual, flat = (evaluate(x, y, Ordinal(curve=c), folds=5).crps.mean() for c in (None, False))
    assert usual < 0.8 * flat
    for coarse in (x.round(), np.maximum(x, -1)):
        assert not fitted(Ordinal(), coarse, y)[0].curved


@pytest.mark.parametrize("clusters", [None, np.arange(120) // 4])
def test_the_moves_of_a_mean_are_close_to_the_jackknife(clusters):
    x, y, z = cohort(120, 4)
    forecast = Ordinal(covariates=["age"], by="arm")
    model, cases = fitted(forecast, x, y, z, clusters)
    treated = cases.part(np.flatnonzero(z.arm == "b"))
    found = model.mean(treated)
    assert found.value == pytest.approx((model(treated).weights @ model.values).mean())
    rests = [cases.take(np.flatnonzero(cases.units != unit)) for unit in np.unique(cases.units)]
    moves = np.array([forecast.model(rest).mean(treated).value for rest in rests]) - found.value
    assert np.corrcoef(moves, found.moves)[0, 1] > 0.9
    assert error(found) == pytest.approx(np.linalg.norm(moves), rel=0.15)


def test_an_arm_with_no_events_leaves_its_odds_ratio_uncertain():
    arm = np.arange(40) % 2
    model, _ = fitted(Ordinal(0, {"arm": arm}), arm, arm * (np.arange(40) < 6))
    term = model.terms()["arm"]
    assert 0 < term.value < 2 * error(term)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"slope": 1}, "'fitted' or 0"),
        ({"curve": "yes"}, "curve is"),
        ({"folds": 1}, "at least 2"),
        ({"most_values": 1}, "at least 2"),
        ({"folds_above": 1.5}, "whole number"),
    ],
)
def test_bad_settings(options, cause):
    with pytest.raises(ValueError, match=cause):
        Ordinal(**options)
