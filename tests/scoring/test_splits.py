import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from emberwatch.scoring.splits import blocked_folds, later_folds, shuffled_folds

TIMES = st.lists(st.integers(0, 30), max_size=60).map(np.array)


@given(TIMES, st.integers(0, 3))
def test_later_folds_train_only_on_the_past_and_score_no_row_twice(times, gap):
    folds = later_folds(times, 4, gap=gap)
    assert all(times[fold.train].max() + gap < times[fold.test].min() for fold in folds)
    scored = [row for fold in folds for row in fold.test]
    assert len(scored) == len(set(scored))


def test_undated_rows_always_train():
    folds = later_folds([np.nan, 1, 2, 3, 4, 5], 3)
    assert len(folds) == 3
    assert all(0 in fold.train and 0 not in fold.test for fold in folds)


@given(TIMES, st.integers(0, 3))
def test_blocked_folds_keep_the_gap_on_both_sides(times, gap):
    for fold in blocked_folds(times, 4, gap=gap):
        assert np.abs(times[fold.train][:, None] - times[fold.test]).min() > gap


def test_shuffled_folds_score_every_row_once_and_keep_groups_whole():
    groups = np.arange(100) // 4
    folds = shuffled_folds(groups, 5)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(100))
    assert not any(set(groups[fold.train]) & set(groups[fold.test]) for fold in folds)
    assert shuffled_folds([7, 7, 7]) == []
