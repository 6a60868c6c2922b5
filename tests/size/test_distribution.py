import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emberwatch.size.calibration import Calibration
from emberwatch.size.distribution import BaseRates, SizeCurves


@given(st.integers(0, 10_000), st.integers(1, 400))
def test_chances_and_quantiles_describe_one_distribution(seed, count):
    generator = np.random.default_rng(seed)
    base = BaseRates.of(np.exp(generator.normal(0, 3, count)).round(1))
    anchors = base.anchors.size
    calibration = Calibration(generator.normal(size=anchors), generator.exponential(size=(2, anchors)))
    curves = SizeCurves(base, calibration.log_odds(base, generator.normal(0, 2, (8, 2))))

    chances = np.array([curves.chance_over(size) for size in (*base.hectares, 1e7, 1e8)])
    assert (np.diff(chances, axis=0) <= 1e-12).all()
    assert ((chances > 0) & (chances <= 1)).all()
    for level in (0.1, 0.5, 0.9):
        first_within = np.minimum((chances > 1 - level).sum(axis=0), base.hectares.size - 1)
        np.testing.assert_array_equal(curves.quantile(level), base.hectares[first_within])


def test_without_scores_the_distribution_is_that_of_past_fires():
    hectares = np.array([0.01] * 400 + list(range(1, 601)), float)
    base = BaseRates.of(hectares)
    curves = SizeCurves(base, Calibration.none(base, 0).log_odds(base, np.empty((1, 0))))
    assert [curves.quantile(level)[0] for level in (0.1, 0.5, 0.9)] == pytest.approx([0.01, 100, 500], rel=0.011)
    assert curves.chance_over(10)[0] == pytest.approx((hectares > 10).mean(), abs=0.001)


def test_calibration_undoes_an_inflated_score_and_ignores_a_useless_one():
    generator = np.random.default_rng(0)
    truth = generator.normal(size=4000)
    hectares = np.exp(truth + generator.logistic(size=4000))
    scores = np.column_stack([5 * truth + 40, generator.normal(size=4000)])
    base = BaseRates.of(hectares)
    calibration = Calibration.fit(base, scores, hectares, [0, 1])
    chance = SizeCurves(base, calibration.log_odds(base, scores)).chance_over(10)
    assert np.abs(chance - 1 / (1 + np.exp(np.log(10) - truth))).mean() < 0.01
    assert not calibration.weights[1].any()
