import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from benchmarks import plain_cuties
from gridmedal.cuties import channels, converter
from gridmedal.cuties.data import images, shards
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.features import glyph_features
from gridmedal.cuties.ink import ink_of, ink_rule
from gridmedal.cuties.predictor import mirrored
from gridmedal.cuties.scoring.counts import cell_counts, cell_targets
from gridmedal.cuties.scoring.dice import full_block_dice, ink_rule_dice, pixel_dice
from gridmedal.cuties.stages import features as extract
from gridmedal.errors import UserError

SHARES = st.sampled_from([0, 0.02, 0.4, 1])


def noise(seed, share):
    random = np.random.default_rng(seed)
    return random.integers(0, 256, (1280, 1280, 3), np.uint8) * (random.random((1280, 1280, 1)) < share)


def features_of(image):
    pixels = images.rgbx(Image.fromarray(image))
    return glyph_features(pixels, ink_of(pixels))


def test_shards_hold_the_same_bytes_as_plain_numpy(pets_zip, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "IMAGES_PER_SHARD", 4)
    extract.run(tmp_path, pets_zip, "train")
    archive = Archive(pets_zip)
    assert len(list(tmp_path.glob("features-*.npy"))) == 3
    for row in (0, 4, 9):
        _, image, mask = archive.train()[row]
        for name, array in plain_cuties.arrays(*plain_cuties.decoded(archive.read(image), archive.read(mask))).items():
            assert shards.Shards(tmp_path, name)[row].tobytes() == array.tobytes()


@settings(max_examples=5)
@given(st.integers(0, 99), SHARES)
def test_any_image_gives_the_same_bytes_as_plain_numpy(seed, share):
    image, mask = noise(seed, share), noise(seed + 1, 0.5)[..., 0] > 0
    plain, counts = plain_cuties.arrays(image, mask), cell_counts(image.any(axis=2), mask)
    assert features_of(image).tobytes() == plain["features"].tobytes()
    assert counts.tobytes() == plain["counts"].tobytes()
    assert cell_targets(counts).tobytes() == plain["targets"].tobytes()


@settings(max_examples=12)
@given(st.integers(0, 99), SHARES, SHARES, SHARES)
def test_dice_from_counts_equals_dice_from_pixels(seed, ink_share, mask_share, pet_share):
    random = np.random.default_rng(seed)
    ink, mask = random.random((1280, 1280)) < ink_share, random.random((1280, 1280)) < mask_share
    pet, counts = random.random((128, 128)) < pet_share, cell_counts(ink, mask)
    blocks = np.kron(pet, np.ones((10, 10), bool))
    assert (ink_rule(pet, ink) == (blocks & ink)).all()
    assert ink_rule_dice(pet, counts) == pixel_dice(blocks & ink, mask)
    assert full_block_dice(pet, counts) == pixel_dice(blocks, mask)


def test_dice_of_empty_masks():
    nothing, all_but_one = np.zeros((2, 2), bool), np.array([[True, True], [True, False]])
    assert pixel_dice(nothing, nothing) == 1
    assert pixel_dice(nothing, all_but_one) == 0
    assert pixel_dice(~nothing, all_but_one) == 6 / 7


def test_the_mirror_of_the_features_is_the_features_of_the_mirror():
    image = noise(0, 0.3)
    assert (mirrored(torch.from_numpy(features_of(image))).numpy() == features_of(image[:, ::-1].copy())).all()


def test_channels_are_where_their_names_say():
    image = np.zeros((1280, 1280, 3), np.uint8)
    image[0:3, 17:20] = (10, 20, 31)
    cell = {name: value for name, value in zip(channels.NAMES, features_of(image)[0, 1], strict=True) if value}
    assert cell == {"top_right": 255, "red": 10, "green": 20, "blue": 31, "ink": 22}


@pytest.mark.parametrize(
    ("bright", "glyph"),
    [
        (lambda r, c: c > 64, "|"),
        (lambda r, c: r > 64, "-"),
        (lambda r, c: r + c > 128, "/"),
        (lambda r, c: r > c, "\\"),
    ],
)
def test_contour_glyphs_follow_the_contour(bright, glyph):
    colours = np.repeat((bright(*np.indices((128, 128))) * 255).astype(np.uint8)[..., None], 3, axis=2)
    assert converter.GLYPHS[converter.choose_glyphs(colours)[64, 64]] == glyph


def test_generated_masks_are_ink_and_spill_a_little(pets_zip):
    archive = Archive(pets_zip)
    arrays = extract.image_arrays(archive, *archive.train()[0][1:])[0]
    assert (arrays["counts"][..., 1] == arrays["counts"][..., 2]).all()
    assert 0.97 < ink_rule_dice(arrays["targets"] > 0.5, arrays["counts"]) < 1


def test_only_whole_words_in_a_channels_name_have_a_side(monkeypatch):
    monkeypatch.setattr(channels, "NAMES", ("brightness", "cleft", "left_edge", "right_edge", "far_left"))
    assert [channels._opposite(name) for name in channels.NAMES[:3]] == ["brightness", "cleft", "right_edge"]
    with pytest.raises(UserError, match="`far_left` has no `far_right`"):
        channels._opposite("far_left")


def test_the_brightest_colour_changes_only_the_colour_channels():
    image = noise(3, 0.02)
    pixels = images.rgbx(Image.fromarray(image))
    expected = features_of(image)
    expected[..., channels.COLOUR] = image.reshape(128, 10, 128, 10, 3).max(axis=(1, 3))
    assert np.array_equal(glyph_features(pixels, ink_of(pixels), "brightest"), expected)
