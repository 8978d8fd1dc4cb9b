import hashlib

import pytest
import torch

from joint_qe.nmt import masks


def mask(seed=1, update=0, pass_index=0, site="a", length=64, width=512, rate=0.3):
    keys = masks.token_keys(seed, update, torch.tensor([pass_index]), torch.arange(length))
    return masks.draw(keys, site, rate, width, torch.float32)[0]


def test_a_mask_drops_its_rate_and_keeps_the_mean():
    drawn = mask(length=512)
    assert drawn.unique().tolist() == pytest.approx([0, 1 / 0.7])
    assert (drawn == 0).float().mean().item() == pytest.approx(0.3, abs=0.005)


@pytest.mark.parametrize("change", [{"seed": 2}, {"update": 1}, {"pass_index": 1}, {"site": "b"}])
def test_masks_with_another_key_are_uncorrelated(change):
    assert torch.stack([mask().flatten(), mask(**change).flatten()]).corrcoef()[0, 1].abs() < 0.02


def test_positions_are_uncorrelated():
    assert (mask(width=4096).corrcoef() - torch.eye(64)).abs().max() < 0.08


def test_a_smaller_mask_is_the_corner_of_a_larger():
    assert torch.equal(mask(length=5, width=9), mask()[:5, :9])


def test_the_masks_are_those_that_saved_models_trained_with():
    fingerprints = {1: "1ccba56f9955b27f"}
    assert hashlib.sha256((mask() > 0).numpy().tobytes()).hexdigest()[:16] == fingerprints[masks.MASK_VERSION]
