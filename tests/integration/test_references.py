"""Model folders that refer to their pretrained models, on a real Hugging Face cache with tiny models in it."""

import hashlib
import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.torch
import torch
from huggingface_hub import constants

from joint_qe import JointQeError, Scorer
from joint_qe.cli import main
from joint_qe.research.classical.ensemble import Blend, save_ensemble

import tiny
from commands import PLUGIN, printed, run

COMMIT, LATER_COMMIT = "a" * 40, "b" * 40


def publish(cache, repo, folder, commit=COMMIT):
    root = cache / f"models--{repo.replace('/', '--')}"
    shutil.copytree(folder, root / "snapshots" / commit)
    (root / "refs").mkdir(exist_ok=True)
    (root / "refs/main").write_text(commit)


def train(data, folder, *overrides):
    settings = ["task.precision=fp32", "optimization.max_update=6", "lr_scheduler.warmup_updates=1"]
    assert main(["train", str(data), "-o", str(folder), *overrides[:2], *settings, *overrides[2:]]) == 0
    return folder / "model"


LORA = ["--config", "lora", "model.encoder=tiny/xlmr", "model.encoder_lora_layers=1", "optimizer.encoder_lr=3e-2"]
LORA += ["model.reverse_nmt=tiny/t5", "model.features=tp,d_tp", "model.passes=2", "model.fusion=residual"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, toy_data, xlmr, nmt):
    folder = tmp_path_factory.mktemp("lora")
    publish(folder / "hub", "tiny/xlmr", xlmr)
    publish(folder / "hub", "tiny/t5", nmt("t5", 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_CACHE", str(folder / "hub"))
        model = train(toy_data, folder / "run", *LORA)
        return SimpleNamespace(hub=folder / "hub", run=folder / "run", model=model, rows=scored(model))


@pytest.fixture
def hub(trained, tmp_path, monkeypatch):
    """A copy of the cache, for a test to change. The tests run offline, so it is all that there is."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(shutil.copytree(trained.hub, tmp_path / "hub")))
    return tmp_path / "hub"


def scored(folder):
    scorer = Scorer.load(folder, precision="fp32", cache=False)
    return scorer.signature, [estimate.to_dict() for estimate in scorer.score(tiny.PAIRS)]


def manifest(folder):
    return json.loads((folder / "joint_qe.json").read_text())


def test_the_folder_holds_the_adapters_and_the_heads_and_pins_the_rest(trained, xlmr):
    assert {path.name for path in trained.model.iterdir()} == {"joint_qe.json", "model.safetensors"}
    weights = safetensors.torch.load_file(trained.model / "model.safetensors")
    pretrained = [name for name in weights if name.startswith(("encoder.", "gatherer."))]
    assert len(pretrained) == 2 * 6  # two matrices for each of the top layer's six
    assert all(".layer.1." in name and ".lora_" in name and weights[name].any() for name in pretrained)

    saved = manifest(trained.model)
    checksum = hashlib.sha256((xlmr / "model.safetensors").read_bytes()).hexdigest()
    encoder = saved["encoder"]
    assert (encoder["repo"], encoder["revision"], encoder["sha256"]["model.safetensors"]) == (
        "tiny/xlmr",
        COMMIT,
        checksum,
    )
    assert saved["views"]["reverse"]["reference"]["repo"] == "tiny/t5"


def test_generate_with_pefts_adapters_gives_the_folders_scores_and_needs_no_hub(trained, toy_data, hub):
    segments = [(row["src"], row["mt"]) for row in tiny.read_jsonl(toy_data / "test.jsonl")]
    expected = [estimate.score for estimate in Scorer.load(trained.model, precision="fp32").score(segments)]
    done = run("fairseq-generate", toy_data, *PLUGIN, "--path", trained.run / "checkpoints/checkpoint_best.pt")
    assert [float(score) for score, _ in printed(done, "H")] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("source", ["model", "checkpoints/checkpoint_best.pt"])
def test_a_self_contained_copy_has_the_same_scores_and_signature_without_the_hub(trained, hub, cli, tmp_path, source):
    assert cli("export", trained.run / source, "--self-contained", "-o", tmp_path / "whole")[0] == 0
    shutil.rmtree(hub)
    assert scored(tmp_path / "whole") == trained.rows
    with pytest.raises(JointQeError, match=f"needs tiny/xlmr at revision {COMMIT}.*export MODEL --self-contained"):
        Scorer.load(trained.model)


def test_the_declared_size_on_disk_counts_what_the_folder_refers_to(trained, hub):
    files = [*trained.model.iterdir(), *hub.glob("*/snapshots/*/*")]
    assert Scorer.load(trained.model).footprint.disk_bytes == sum(path.stat().st_size for path in files)


def test_an_ensembles_members_become_self_contained_too(trained, hub, cli, tmp_path):
    save_ensemble(tmp_path / "blend", [trained.model] * 2, {"da": Blend(np.array([0.25, 0.5]), 1.0, 0.0, [])})
    expected = scored(tmp_path / "blend")
    assert "add --self-contained" in cli("export", tmp_path / "blend", "-o", tmp_path / "blend")[2]
    assert cli("export", tmp_path / "blend", "--self-contained", "-o", tmp_path / "blend")[0] == 0
    shutil.rmtree(hub)
    assert scored(tmp_path / "blend") == expected


@pytest.mark.parametrize(("repo", "name"), [("xlmr", "model.safetensors"), ("t5", "tokenizer.json")])
def test_a_pretrained_model_with_another_checksum_is_refused_by_name(trained, hub, repo, name):
    path = hub / f"models--tiny--{repo}/snapshots" / COMMIT / name
    path.write_bytes(path.read_bytes()[:-1] + b" ")
    with pytest.raises(JointQeError, match=f"tiny/{repo} at revision {COMMIT} is not the model .* its {name} has"):
        Scorer.load(trained.model)


def test_a_later_commit_changes_neither_the_folder_nor_a_resumed_run(trained, hub, xlmr, toy_data, tmp_path):
    changed = shutil.copytree(xlmr, tmp_path / "changed")
    weights = safetensors.torch.load_file(changed / "model.safetensors")
    safetensors.torch.save_file({name: -weight for name, weight in weights.items()}, changed / "model.safetensors")
    publish(hub, "tiny/xlmr", changed, LATER_COMMIT)
    assert scored(trained.model) == trained.rows
    shutil.copytree(trained.run, tmp_path / "run")
    (tmp_path / "run/checkpoints/checkpoint_best.pt").unlink()
    resumed = train(toy_data, tmp_path / "run", *LORA, "optimization.max_update=7")
    assert manifest(resumed)["encoder"] == manifest(trained.model)["encoder"]


def test_fine_tuning_goes_on_from_the_adapters_and_stays_small(trained, hub, toy_data, tmp_path):
    start = ["--config", "fine-tune", f"model.init_model={trained.model}"]
    before = safetensors.torch.load_file(trained.model / "model.safetensors")
    for rate in (0, 1e-2):
        folder = train(toy_data, tmp_path / str(rate), *start, f"optimizer.encoder_lr={rate}")
        after = safetensors.torch.load_file(folder / "model.safetensors")
        assert after.keys() == before.keys()
        assert {torch.equal(after[name], before[name]) for name in after if ".lora_" in name} == {not rate}
        assert manifest(folder)["encoder"] == manifest(trained.model)["encoder"]


@pytest.mark.parametrize(
    ("overrides", "stored"),
    [
        (["model.encoder_lora_rank=null", "model.encoder_lora_layers=null"], {"encoder", "reverse"}),
        (["model.encoder_lora_rank=null", "model.encoder_lora_layers=null", "model.storage=referenced"], {"encoder"}),
        (["model.storage=stored"], {"encoder", "reverse"}),
        (["model.nmt_mode=lora", "model.fusion=wide"], {"reverse"}),
    ],
)
def test_a_part_is_left_out_only_if_it_is_frozen_and_that_was_asked_for(hub, toy_data, tmp_path, overrides, stored):
    folder = train(toy_data, tmp_path / "run", *LORA, *overrides, "optimization.max_update=2", "task.scaler_rows=8")
    assert {path.name for path in folder.iterdir() if path.is_dir()} == stored
    for part, repo in {"encoder": "xlmr", "reverse": "t5"}.items():
        if part in stored:
            shutil.rmtree(hub / f"models--tiny--{repo}")
    assert len(scored(folder)[1]) == len(tiny.PAIRS)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"requires": ["references", "teleporting"]}, "needs teleporting, which this release lacks"),
        ({"heads": {"fluency": []}}, "needs the head fluency"),
        ({"heads": {"mt": ["OK", "minor", "major"]}}, "needs the head mt"),
        ({"mask_version": "new"}, r"damaged \(mask_version in joint_qe.json: Input should be a valid integer"),
        ({"view_options": {"passes": -1}}, "passes must be at least 0, not -1"),
    ],
)
def test_a_manifest_that_this_release_cannot_follow_is_refused_by_name(trained, tmp_path, change, message):
    folder = shutil.copytree(trained.model, tmp_path / "model")
    (folder / "joint_qe.json").write_text(json.dumps(manifest(folder) | change))
    with pytest.raises(JointQeError, match=message):
        Scorer.load(folder)
