import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, mean_pinball_loss

from emberwatch.scoring import sizes

GENERATOR = np.random.default_rng(0)
HECTARES = np.exp(GENERATOR.normal(0, 2, 300)).round(1)
SCORE = (np.log1p(HECTARES) + GENERATOR.normal(size=300)).round(1)
WEIGHTS = GENERATOR.poisson(1, 300).astype(float)


def test_scores_with_ties_match_scikit_learn_and_scipy():
    expected = average_precision_score(HECTARES > 10, SCORE, sample_weight=WEIGHTS)
    assert sizes.average_precision(HECTARES > 10, SCORE)(WEIGHTS) == pytest.approx(expected)
    assert sizes.spearman(HECTARES, SCORE) == pytest.approx(spearmanr(HECTARES, SCORE).statistic)
    pinball = sizes.pinball_loss(HECTARES, SCORE[:, None], [0.9]).mean()
    assert pinball == pytest.approx(mean_pinball_loss(HECTARES, SCORE, alpha=0.9))


def test_average_precision_is_undefined_without_a_large_fire():
    assert np.isnan(sizes.average_precision(HECTARES > 1e9, SCORE)(WEIGHTS))


def test_a_constant_gets_a_tenth_of_the_area_and_a_perfect_ranking_the_largest_tenth():
    assert sizes.top_share(HECTARES, np.zeros(300))(np.ones(300)) == pytest.approx(0.1)
    assert sizes.top_share(HECTARES, HECTARES)(np.ones(300)) == pytest.approx(
        np.sort(HECTARES)[-30:].sum() / HECTARES.sum()
    )


def test_the_largest_fire_counts_in_the_last_interval():
    errors = sizes.errors_by_size([0, 746.28, 1090.84], [15, 15, 15], sizes.interval_edges(1090.84))
    assert errors.fires.tolist() == [1, 0, 0, 0, 0, 0, 0, 0, 0, 2]
    assert errors.mae[[0, 9]] == pytest.approx([15, 903.56])
    assert np.isnan(errors.rmse[1])
