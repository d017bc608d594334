"""The mirror that `channels.py` declares must be the one that `features.py` has."""

from itertools import pairwise

import pytest

from gridmedal.cuties import channels, features
from gridmedal.cuties.data.mirror_check import check_channels
from gridmedal.cuties.stages import features as features_stage
from gridmedal.errors import UserError


@pytest.fixture
def four_by_four(monkeypatch):
    names = (*(f"r{row}_c{column}" for row in range(4) for column in range(4)), "red", "green", "blue", "ink")
    monkeypatch.setattr(channels, "NAMES", names)
    monkeypatch.setattr(channels, "MIRRORED", list(range(20)))
    monkeypatch.setattr(features, "SUB_BLOCKS", tuple(pairwise((0, 2, 5, 8, 10))))


@pytest.mark.parametrize("ink_colour", ["mean", "brightest"])
def test_the_shipped_features_pass(ink_colour):
    assert check_channels(ink_colour) is None


def test_a_wrong_mirror_is_refused_with_the_right_one(four_by_four, monkeypatch, pets_zip, tmp_path):
    right = [4 * row + 3 - column for row in range(4) for column in range(4)] + [16, 17, 18, 19]
    with pytest.raises(UserError, match=r"`r0_c3` into `r0_c0`.* 16 of 20 channels") as refusal:
        features_stage.run(tmp_path, pets_zip, "test")
    assert f"MIRRORED = {right}" in str(refusal.value)
    monkeypatch.setattr(channels, "MIRRORED", right)
    check_channels("mean")


def test_a_channel_without_a_mirror_image_is_named(monkeypatch):
    monkeypatch.setattr(features, "SUB_BLOCKS", tuple(pairwise((0, 3, 6, 10))))
    with pytest.raises(UserError, match="`top_left` has no mirror image"):
        check_channels("mean")
    monkeypatch.setattr(channels, "USE_THE_MIRROR", False)
    check_channels("mean")
