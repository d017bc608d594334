import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gridmedal.report.judging import SEEDS_A_FOLD, Side, judge


def side(*seeds, learns=True, groups=None):
    count = len(seeds[0])
    return Side([pd.DataFrame({"score": s, "stratum": 0, "group": groups or range(count)}) for s in seeds], learns)


def trained(random, count, gain=0):
    return side(*(gain + random.normal(0, 0.02) + random.normal(0, 0.1, 60) for _ in range(count)))


def test_without_seeds_it_is_the_paired_t_test():
    new, old = np.random.default_rng(0).normal([[1], [0]], 1, (2, 30))
    found = judge(side(new, learns=False), side(old, learns=False))
    assert found.interval == pytest.approx(tuple(stats.ttest_rel(new, old).confidence_interval()))
    assert (found.verdict, judge(side(old, learns=False), side(new, learns=False)).verdict) == ("better", "worse")


def test_one_seed_a_side_settles_nothing_unless_the_spread_is_known():
    random = np.random.default_rng(0)
    new, old = trained(random, 1, gain=1), trained(random, 1)
    assert (judge(new, old).verdict, judge(new, old).covers_seeds) == ("unclear", False)
    assert judge(new, old, pool=trained(random, 4)).verdict == judge(new, trained(random, 3)).verdict == "better"


def test_rows_of_one_room_count_once():
    gains, rooms = np.repeat(np.random.default_rng(0).normal(0, 1, 10), 20), list(np.arange(200) // 20)
    alone, together = (judge(side(gains, learns=False, groups=g), side(0 * gains, learns=False)) for g in (None, rooms))
    assert np.ptp(together.interval) > 4 * np.ptp(alone.interval)


def test_equal_runs_are_unclear():
    same = side([0.5, 0.7], learns=False)
    assert (judge(same, same).verdict, judge(same, same).interval) == ("unclear", (0, 0))


def test_the_seeds_luck_is_seldom_called_a_result():
    random = np.random.default_rng(0)
    verdicts = [judge(trained(random, 3), trained(random, 3)).verdict for _ in range(150)]
    assert verdicts.count("unclear") >= 0.93 * 150


@pytest.mark.parametrize("folds", [2, 3, 5])
def test_on_folds_equal_sides_are_unclear_and_twice_the_half_width_is_found(folds):
    random, fold = np.random.default_rng(0), np.arange(60) % folds

    def on_folds(gain=0):
        scores = [gain + random.normal(0, 0.1, folds)[fold] + random.normal(0, 0.05, 60) for _ in range(SEEDS_A_FOLD)]
        return Side([table.assign(fold=fold) for table in side(*scores).seeds])

    equal = [judge(on_folds(), on_folds()) for _ in range(200)]
    gain = np.median([np.ptp(found.interval) for found in equal])
    assert np.mean([found.verdict == "unclear" for found in equal]) >= 0.92
    assert np.mean([judge(on_folds(gain), on_folds()).verdict == "better" for _ in range(200)]) >= 0.9
