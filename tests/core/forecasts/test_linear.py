"""Every kind of least-squares forecast against literal refits, however cases are held out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import definitions
from twowave import Linear, evaluate, predict
from twowave.core.bounds import Bounds
from twowave.core.cases import as_columns, deal, gather
from twowave.core.evaluation import Evaluation

N = 24
RANDOM = np.random.default_rng(5)
X, AGE = RANDOM.uniform(1, 9, N).round(1), RANDOM.normal(40, 9, N)
ARM = np.array(list("abc") * 8)
Y = np.clip(1 + X / 2 + (ARM == "b") + RANDOM.normal(0, 1, N) * X / 3, 0.5, 9.5)
GUESS, SCHOOL = X / 2 + RANDOM.uniform(1, 2, N), np.arange(N) // 4
DUMMIES = (ARM[:, None] == np.array(["b", "c"])) * 1.0
COLUMNS = {"age": AGE, "arm": ARM, "guess": GUESS, "twice": 2 * AGE - 3}

# The forecast, then its design and its known part as functions of the scaled baseline.
KINDS = {
    "linear": ({}, lambda u: [u], 0),
    "half": ({"slope": 0.5}, lambda u: [], 0.5),
    "arm only": ({"slope": 0, "covariates": ["arm"]}, lambda u: [DUMMIES], 0),
    "adjusted": ({"covariates": ["arm", "age"]}, lambda u: [u, DUMMIES, AGE], 0),
    "collinear": ({"covariates": ["age", "twice"]}, lambda u: [u, AGE], 0),
    "by arm": ({"by": "arm"}, lambda u: [u, DUMMIES, DUMMIES * u[:, None]], 0),
    "fanned": ({"spread": "baseline"}, lambda u: [u], 0),
    "by size": ({"slope": 1, "spread": "age"}, lambda u: [], 1),
    "arm's spread": ({"spread": "arm"}, lambda u: [u], 0),
    "mine": ({"prediction": "guess"}, lambda u: [], 0),
}
BOUNDS = [
    {},
    {"floor": 0.5, "ceiling": 9.5},
    {"scale": "log", "offset": 1, "floor": 0.5, "ceiling": 9.5},
]
HOLD_OUTS = {
    "case": ({}, np.arange(N)),
    "cluster": ({"clusters": SCHOOL}, SCHOOL),
    "fold": ({"folds": 5, "seed": 3}, deal(np.arange(N), 5, 3)),
    "fold of clusters": ({"clusters": SCHOOL, "folds": 3}, deal(SCHOOL, 3, 0)),
}


def literal(kind, bounds, i, fold, shifted=False):
    options, terms, slope = KINDS[kind]
    forth, back = (np.log1p, np.expm1) if bounds.get("scale") else (np.asarray, np.asarray)
    design = np.column_stack([np.zeros(N), *terms(forth(X))])
    known = forth(GUESS) if kind == "mine" else slope * forth(X)
    spread = {"baseline": X, **COLUMNS}.get(options.get("spread"))
    values = definitions.general_values(design, known, forth(Y), i, fold, spread, shifted)
    return np.clip(back(values), bounds.get("floor", -np.inf), bounds.get("ceiling", np.inf))


def quantiles(values):
    return [definitions.quantile(values, p) for p in (0.5, 0.1, 0.9)]


@pytest.mark.parametrize("hold_out", HOLD_OUTS)
@pytest.mark.parametrize("bounds", BOUNDS, ids=["free", "bounded", "log"])
@pytest.mark.parametrize("kind", KINDS)
def test_against_literal_refits(kind, bounds, hold_out):
    options, folds = HOLD_OUTS[hold_out]
    found = evaluate(X, Y, Linear(**KINDS[kind][0]), columns=COLUMNS, **bounds, **options)
    for i in range(0, N, 5):
        values = literal(kind, bounds, i, np.flatnonzero(folds != folds[i]), "folds" in options)
        interpolated = "folds" in options and "scale" in bounds and "spread" in KINDS[kind][0]
        expected = definitions.crps(values, Y[i])
        assert found.crps[i] == pytest.approx(expected, rel=1e-3 if interpolated else 1e-8)
        assert found.loc[i, ["median", "lower", "upper"]].tolist() == pytest.approx(
            quantiles(values)
        )


@pytest.mark.parametrize("bounds", BOUNDS, ids=["free", "bounded", "log"])
@pytest.mark.parametrize("kind", KINDS)
def test_new_cases(kind, bounds):
    old, new = (pd.DataFrame(COLUMNS)[part] for part in (slice(20), slice(20, None)))
    forecast = Linear(**KINDS[kind][0])
    found = predict(X[:20], Y[:20], forecast, X[20:], columns=old, new_columns=new, **bounds)
    expected = [
        definitions.prediction(literal(kind, bounds, i, np.arange(20))) for i in range(20, N)
    ]
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize(
    "column",
    [np.r_[1e7, AGE[1:]], np.r_[1e8, 1e4, AGE[2:]], AGE + 1e9, np.r_[1, np.zeros(N - 1)]],
    ids=["one huge", "two huge", "near 1e9", "constant but one"],
)
def test_awkward_covariates(column):
    design, rows = np.column_stack([X, column]), np.arange(N)
    values = [definitions.general_values(design, 0 * X, Y, i, np.delete(rows, i)) for i in rows]
    expected = list(map(definitions.crps, values, Y, strict=True))
    np.testing.assert_allclose(evaluate(X, Y, Linear(covariates=column)).crps, expected, rtol=1e-5)


def test_columns_may_be_given_in_any_form():
    expected = evaluate(X, Y, Linear(covariates=["age", "arm"]), columns=COLUMNS)
    for given in (pd.DataFrame({"a": AGE, "b": ARM}), np.column_stack([AGE, DUMMIES])):
        pd.testing.assert_frame_equal(evaluate(X, Y, Linear(covariates=given)), expected)
    by_name = evaluate(X, Y, Linear(by="arm", spread="age"), columns=COLUMNS)
    by_number = Linear(by=np.unique(ARM, return_inverse=True)[1], spread=AGE)
    pd.testing.assert_frame_equal(evaluate(X, Y, by_number), by_name)


def test_a_scale_of_its_own():
    own = evaluate(X, Y, Linear(scale="log", offset=1))
    assert own.equals(evaluate(X, Y, "linear", scale="log", offset=1))
    plain = evaluate(X, Y, Linear(scale="identity"), scale="log", offset=1)
    assert plain.equals(evaluate(X, Y, "linear"))


@pytest.mark.parametrize(
    ("options", "more", "cause"),
    [
        ({"covariates": ["z", "age"]}, {}, "needs the column 'z'"),
        ({"by": pd.DataFrame({"a": ARM, "b": ARM})}, {}, "takes one column, not 2"),
        ({"by": np.r_[4, np.arange(N - 1) % 2]}, {}, "the category 4.0: "),
        ({"covariates": "age"}, {"columns": [1, 2]}, "a mapping by name, not list"),
        ({"covariates": ["z", *ARM[1:]]}, {}, "too few cases in the category 'z'"),
        ({"by": np.array(["z", "z", *ARM[2:]])}, {}, "too few cases in the category 'z'"),
        ({"by": SCHOOL}, {"clusters": SCHOOL}, "a cluster is held out whole"),
        ({"by": np.array([*"zzz", *ARM[3:]])}, {}, "linear fits each 'by'.* group 'z'"),
        ({"covariates": np.r_[np.nan, AGE[1:]]}, {}, "no value at position 0"),
        ({"covariates": AGE[1:]}, {}, "one value for each"),
        ({"covariates": np.eye(N)}, {}, "too many for 24 cases"),
        ({"prediction": ARM}, {}, "must hold numbers"),
        ({"prediction": GUESS, "slope": 1}, {}, "takes no slope"),
        ({"prediction": -GUESS, "scale": "log"}, {}, "log scale needs"),
    ],
)
def test_clear_stops(options, more, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(X, Y, Linear(**options), **more)


def test_a_new_category_and_a_shuffled_index_are_refused():
    with pytest.raises(ValueError, match="category 'z', which no fitted case has"):
        predict(X, Y, Linear(by=ARM), [5], new_columns={"by": ["z"]})
    with pytest.raises(ValueError, match="different indexes"):
        evaluate(pd.Series(X), pd.Series(Y), Linear(covariates=pd.Series(AGE)[::-1]))


def test_a_frame_of_one_column_is_that_column():
    expected = evaluate(X, Y, Linear(by=ARM))
    pd.testing.assert_frame_equal(evaluate(X, Y, Linear(by=pd.DataFrame({"arm": ARM}))), expected)


@pytest.mark.parametrize("bounds", BOUNDS, ids=["free", "bounded", "log"])
def test_a_shifted_forecast_gives_the_share_up_to_a_value(bounds):
    cases = gather(X, Y, Bounds(**bounds), folds=4)
    kind = next(name for name, (options, *_) in KINDS.items() if set(options) == {"covariates"})
    evaluation = Evaluation(replace(cases, columns=as_columns(COLUMNS, X, N)))
    (found,) = evaluation.measure(Linear(**KINDS[kind][0]), lambda d, y: d.at_most(y)[None])
    outside = [np.flatnonzero(cases.folds != fold) for fold in cases.folds]
    expected = [(literal(kind, bounds, i, outside[i], True) <= Y[i]).mean() for i in range(N)]
    np.testing.assert_allclose(found, expected)
