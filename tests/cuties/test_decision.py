import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gridmedal.cuties.decision import pet_cells


@pytest.mark.parametrize(("speck", "cells"), [(0, 125), (0.03, 124), (0.05, 120), (0.25, 100), (1, 100)])
def test_islands_are_dropped_by_their_share_of_the_largest(speck, cells):
    chances = np.zeros((128, 128), np.float32)
    chances[:10, :10] = chances[50:54, 50:55] = chances[90:92, 90:92] = chances[127, 127] = 0.9
    kept = pet_cells(chances, 0.5, speck)
    assert kept.sum() == cells
    assert kept[:10, :10].all()


@given(arrays(np.float32, (6, 6), elements=st.sampled_from([0, 0.5, 0.75])), st.floats(0, 1))
def test_specks_only_ever_leave_and_never_take_the_whole_pet(chances, speck):
    above, kept = chances > 0.5, pet_cells(chances, 0.5, speck)
    assert (pet_cells(chances, 0.5, 0) == above).all()
    assert (kept <= above).all() and kept.any() == above.any()
