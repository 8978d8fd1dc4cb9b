"""A new shipped model takes one folder."""

import json
import shutil

import pytest

from joint_qe import JointQeError, Scorer
from joint_qe.store.shipped import SHIPPED, default_model, find_model, newest_by_size, shipped_models

import tiny


@pytest.fixture
def catalogue(tmp_path, monkeypatch):
    """The package's own manifests, in a folder to which a test can add."""
    for name in ("base-v1", "base-v2", "large-v1", "large-v2"):
        shutil.copytree(SHIPPED / name, tmp_path / "models" / name, ignore=shutil.ignore_patterns("*.safetensors"))
    monkeypatch.setattr("joint_qe.store.shipped.SHIPPED", tmp_path / "models")
    return tmp_path / "models"


def add(folder, **manifest):
    folder.mkdir()
    (folder / "joint_qe.json").write_text(json.dumps(manifest))


def test_a_new_size_is_found_listed_and_scores_and_is_not_the_default(cli, catalogue, xlmr):
    small = tiny.save(tiny.joint_model(xlmr, "quality"), catalogue / "small-v1")
    assert list(shipped_models()) == ["small-v1", "base-v1", "base-v2", "large-v1", "large-v2"]
    assert Scorer.load("small").score(tiny.PAIRS) == Scorer.load(small).score(tiny.PAIRS)
    listed = [line.split("\t")[:2] for line in cli("models")[1].splitlines()]
    assert (listed[1], listed[-1]) == (["small-v1", "small"], ["large-v2", "large, the default"])
    with pytest.raises(JointQeError, match="no model small-v2"):
        find_model("small-v2")


@pytest.mark.parametrize(
    ("name", "rank", "default"),
    [
        ("xl-v1", 3, "xl-v1"),
        ("large-v3", 2, "large-v3"),
        ("medium-v9", 1.5, "large-v2"),
        ("small-v1", 2, "large-v2"),
        ("small", 0, "large-v2"),
    ],
)
def test_the_default_has_the_highest_rank_and_then_the_latest_version(catalogue, name, rank, default):
    add(catalogue / name, accuracy_rank=rank)
    assert default_model() == catalogue / default
    assert find_model(name) == catalogue / name


def test_a_size_names_its_latest_version_whatever_its_rank(catalogue):
    for name in ("base-v10", "base-vi-v1"):
        add(catalogue / name)
    newest = {size: folder.name for size, folder in newest_by_size().items()}
    assert newest == {"base": "base-v10", "base-vi": "base-vi-v1", "large": "large-v2"}


def test_a_damaged_manifest_is_named_and_leaves_the_other_models_their_names(catalogue):
    (catalogue / "large-v2/joint_qe.json").write_text("{")
    assert find_model("base") == catalogue / "base-v2"
    with pytest.raises(JointQeError, match=r"large-v2.joint_qe.json is cut off"):
        default_model()
