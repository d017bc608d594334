"""What each augmentation must keep true."""

import pytest
import torch

from gridmedal.cuties import channels
from gridmedal.cuties.augment import augmented, drawn
from gridmedal.cuties.predictor import mirrored
from gridmedal.cuties.recipe import Augmentation

COUNT, NUMBER, IS_PET = 12, channels.NAMES.index("top_mid"), channels.NAMES.index("middle_mid")


def marked_batch():
    """Each cell's features say which image it is from, and whether it is pet there. No augmentation changes those."""
    targets = torch.zeros(COUNT, 128, 128)
    targets[:, 40:88, 44:84] = 1
    features = torch.full((COUNT, 128, 128, 13), 100, dtype=torch.uint8)
    features[..., NUMBER] = torch.arange(1, COUNT + 1)[:, None, None]
    features[..., IS_PET] = targets
    return features, targets


def augment(features, targets, smooth=False, **settings):
    torch.manual_seed(0)
    return augmented(features, targets, *drawn(len(features), Augmentation(**settings)), side=96, smooth=smooth)


def from_another_image(scene):
    return scene[..., NUMBER] != torch.arange(1, COUNT + 1)[:, None, None]


def test_the_published_augmentation_is_the_mirror_alone():
    torch.manual_seed(0)
    features, targets = torch.randint(256, (8, 128, 128, 13), dtype=torch.uint8), torch.rand(8, 128, 128)
    moved, _, moved_targets = augmented(features, targets, *drawn(len(features), Augmentation()), side=128)
    flipped = (moved_targets != targets).flatten(1).any(1)
    assert 0 < flipped.sum() < 8
    assert (moved_targets[flipped] == targets[flipped].flip(-1)).all()
    assert torch.allclose(moved, torch.where(flipped[:, None, None, None], mirrored(features), features).float())


def test_augmentation_moves_features_and_targets_together():
    features = torch.randint(256, (8, 128, 128, 13), dtype=torch.uint8)
    settings = Augmentation(zoom=(0.7, 1.4), degrees=20, shift=20, colour=0.3)
    moved, _, targets = augmented(features, features[..., -1] / 255, *drawn(len(features), settings), side=96)
    assert torch.allclose(moved[..., -1] / 255, targets)


def test_a_pasted_pet_brings_its_label():
    _, scene, targets = augment(*marked_batch(), paste=1)
    pasted = from_another_image(scene)
    assert pasted.flatten(1).any(1).all()
    assert (targets[pasted] == 1).all() and torch.equal(targets, scene[..., IS_PET])


def test_a_decoy_is_background_even_over_the_pet():
    _, scene, targets = augment(*marked_batch(), decoy=1)
    decoy = from_another_image(scene)
    assert decoy[:, 32:64, 35:61].any()
    assert (targets[decoy] == 0).all() and torch.equal(targets, scene[..., IS_PET])


def test_a_box_is_a_rectangle_with_the_other_images_labels():
    _, scene, targets = augment(*marked_batch(), box=1)
    box = from_another_image(scene)
    assert torch.equal(box, box.any(2, keepdim=True) & box.any(1, keepdim=True))
    assert targets[box].unique().tolist() == [0, 1] and torch.equal(targets, scene[..., IS_PET])


def test_a_hole_hides_the_input_but_not_the_target():
    shown, scene, targets = augment(*marked_batch(), holes=1)
    hole = (shown == 0).all(-1)
    assert hole.float().mean() == pytest.approx(0.3, abs=0.05) and torch.equal(shown[~hole], scene[~hole])
    assert targets[hole].any() and torch.equal(targets, scene[..., IS_PET])
    assert (scene[..., channels.INK] == 100).all(), "the loss counts only cells with ink"


def test_hue_keeps_brightness_and_grey_drops_colour():
    features, targets = marked_batch()
    features[..., channels.COLOUR] = torch.tensor([200, 90, 10], dtype=torch.uint8)
    rotated = augment(features, targets, hue=60)[0][:, 0, 0, channels.COLOUR]
    assert torch.allclose(rotated.mean(1), torch.tensor(100.0), atol=1e-3) and rotated[:, 1].std() > 10
    assert torch.allclose(rotated.std(1), torch.tensor([200.0, 90, 10]).std(), atol=1e-2)
    assert torch.allclose(augment(features, targets, grey=1)[0][..., channels.COLOUR], torch.tensor(100.0))


def test_aspect_changes_the_pets_shape_and_not_its_area():
    pets = augment(*marked_batch(), aspect=0.6)[2] > 0
    assert torch.allclose(pets.sum((1, 2)).float(), torch.tensor(36.0 * 30), rtol=0.08)
    assert len(pets.any(2).sum(1).unique()) > 3


def test_cells_without_ink_do_not_dilute_a_blended_target():
    features, _ = marked_batch()
    features[:, ::2, :, channels.INK] = 0
    _, scene, targets = augment(features, (features[..., channels.INK] > 0).float(), smooth=True, degrees=20)
    assert len(scene[..., channels.INK].unique()) > 50
    assert torch.allclose(targets[scene[..., channels.INK] > 1], torch.tensor(1.0), atol=1e-4)
