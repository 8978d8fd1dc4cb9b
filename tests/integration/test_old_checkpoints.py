"""Checkpoints as fairseq 0.8 saved them, in the two folder layouts of MLQE's engines."""

import argparse
import collections
import shutil
import sys
import types

import pytest
import torch

from joint_qe import JointQeError, Scorer

import tiny
from stock import load_stock

# The options that fairseq 0.8's Transformer had, and some of its trainer's that are gone.
OLD_ARGUMENTS = {
    "arch": "transformer", "task": "translation", "criterion": "label_smoothed_cross_entropy", "optimizer": "adam",
    "adam_betas": "(0.9, 0.98)", "lr_scheduler": "inverse_sqrt", "lr": [0.0005], "min_lr": 1e-9, "max_sentences": None,
    "left_pad_source": "True", "left_pad_target": "False", "raw_text": False, "lazy_load": False, "data": "gone",
    "source_lang": "en", "target_lang": "de", "encoder_embed_dim": 16, "encoder_ffn_embed_dim": 24,
    "decoder_ffn_embed_dim": 40, "encoder_layers": 2, "decoder_layers": 2, "encoder_attention_heads": 2,
    "decoder_attention_heads": 4, "max_source_positions": 96, "max_target_positions": 96, **tiny.RATES,
}  # fmt: skip
SHARED = {"share_all_embeddings": True, "encoder_normalize_before": True, "decoder_normalize_before": True}


def old_weights(weights, is_shared):
    """One matrix for queries, keys and values, and an output table that is `embed_out` or is not there."""
    old = collections.OrderedDict()
    for name, weight in weights.items():
        if ".q_proj." in name:
            parts = [weights[name.replace("q_proj", f"{part}_proj")] for part in "qkv"]
            old[name.replace("q_proj.", "in_proj_")] = torch.cat(parts)
        elif "output_projection" in name:
            old |= {} if is_shared else {"decoder.embed_out": weight}
        elif ".k_proj." not in name and ".v_proj." not in name:
            old[name] = weight
    return old


def save_as_old(state, path):
    """In torch's format of the time, with meters pickled under the name that their module had."""
    module, meters = types.ModuleType("fairseq.meters"), collections.OrderedDict()
    for name, kind, values in (
        ("train_loss", "AverageMeter", {"val": 1.5, "avg": 1.5, "sum": 3.0, "count": 2}),
        ("wall", "TimeMeter", {"init": 0, "start": 1.0, "n": 0}),
        ("train_wall", "StopwatchMeter", {"sum": 1.0, "n": 2, "start_time": None}),
    ):
        setattr(module, kind, type(kind, (), {"__module__": module.__name__}))
        meters[name] = getattr(module, kind)()
        vars(meters[name]).update(values)
    state["extra_state"] = {"train_iterator": {"epoch": 3, "iterations_in_epoch": 0}, "train_meters": meters}
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, module.__name__, module)
        torch.save(state, path, _use_new_zipfile_serialization=False)


@pytest.fixture(params=tiny.FAIRSEQ_FAMILIES)
def old(request, nmt, tmp_path):
    """The family, a folder with its old checkpoint, and the model that this was written from."""
    from fairseq.models.transformer import TransformerModel

    family, is_shared = request.param, request.param == "fairseq_spm"
    folder = shutil.copytree(nmt(family), tmp_path / "engine")
    original = load_stock(family, folder)
    arguments = OLD_ARGUMENTS | (SHARED if is_shared else {})
    original.model = tiny.roughen(TransformerModel.build_model(argparse.Namespace(**arguments), original.task)).eval()
    state = {
        "args": argparse.Namespace(**arguments),
        "model": old_weights(original.model.state_dict(), is_shared),
        "optimizer_history": [{"optimizer_name": "FairseqAdam", "lr_scheduler_state": {"best": 2.0}, "num_updates": 9}],
        "last_optimizer_state": {"state": {140001: {"step": 9, "exp_avg": torch.zeros(2)}}, "param_groups": []},
    }
    save_as_old(state, folder / "en-de.pt")
    if is_shared:
        (folder / "sentencepiece.bpe.vocab").write_text("<unk>\t0\n")
    return family, folder, original


def test_an_old_checkpoint_gives_stock_fairseqs_logprobs_and_its_original_ones(old):
    family, folder, original = old
    assert b"fairseq.meters\nTimeMeter" in (folder / "en-de.pt").read_bytes()
    estimates = Scorer.untrained(nmt=folder, features="tp,sent_std", precision="fp32").score(tiny.PAIRS)
    for reference in (original, load_stock(family, folder)):
        for estimate, pair in zip(estimates, tiny.PAIRS, strict=True):
            logprobs = reference.logprobs(*pair)
            expected = [logprobs.mean().item(), logprobs.std(correction=0).item()]
            assert list(estimate.features.values()) == pytest.approx(expected, abs=1e-4)


def test_an_old_checkpoints_pickled_code_is_not_run(old, tmp_path):
    class Copier:
        def __reduce__(self):
            return shutil.copyfile, (__file__, str(tmp_path / "ran"))

    save_as_old({"args": Copier()}, old[1] / "en-de.pt")
    with pytest.raises(JointQeError, match="pickled code will not be run"):
        Scorer.untrained(nmt=old[1])
    assert not (tmp_path / "ran").exists()
