import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from gridmedal.cuties.scoring import rle
from gridmedal.errors import UserError


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9)))
def test_round_trip(mask):
    assert (rle.decode(rle.encode(mask), "here", mask.shape) == mask).all()


def test_runs_go_down_the_columns_and_count_from_one():
    assert rle.encode(np.array([[1, 0, 1], [1, 0, 0], [0, 1, 1]], bool)) == "1 2 6 2 9 1"


def test_an_empty_mask_is_an_empty_string():
    assert rle.encode(np.zeros((3, 3), bool)) == ""


@pytest.mark.parametrize("text", ["1", "0 1", "1 0", "9 2", "1 3 2 1", "1.5 2", "-1 2", "nan", "1 " + "9" * 30])
def test_bad_runs_are_refused(text):
    with pytest.raises(UserError, match="line 7"):
        rle.decode(text, "line 7", (3, 3))
