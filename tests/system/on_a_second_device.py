"""Scores and trains on a stand-in for a GPU, and prints what it saw as JSON. It changes torch for the whole process.

The stand-in computes on the CPU, but like CUDA it refuses to mix its tensors with the host's.
"""

import json
import sys
import tempfile

import torch
from torch.utils import _pytree as pytree
from torch.utils import backend_registration
from torch.utils._python_dispatch import TorchDispatchMode

import tiny

backend_registration._DummyBackendModule.get_amp_supported_dtype = lambda _: [torch.bfloat16, torch.float16]
backend_registration._setup_privateuseone_for_python_backend("card")
READ_A_VALUE = {"_local_scalar_dense", "nonzero", "equal"}
TAKE_HOST_TENSORS = {"copy_", "index", "index_put", "index_put_", "_index_put_impl_"}


class CardTensor(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, values):
        layout = values.shape, values.stride(), values.storage_offset()
        tensor = cls._make_wrapper_subclass(cls, *layout, dtype=values.dtype, device="card:0")
        tensor.held = values
        return tensor

    def tolist(self):
        return self.cpu().tolist()

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return CARD.__torch_dispatch__(operation, types, args, kwargs)


class Card(TorchDispatchMode):
    waits = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), operation.overloadpacket.__name__
        tensors = [leaf for leaf in pytree.tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        on_card = [tensor for tensor in tensors if isinstance(tensor, CardTensor)]
        result_on_card = kwargs["device"].type == "card" if kwargs.get("device") else bool(on_card)
        if not (on_card or result_on_card):
            return operation(*args, **kwargs)

        is_mixed = on_card and any(tensor.dim() and not isinstance(tensor, CardTensor) for tensor in tensors)
        is_allowed = name in TAKE_HOST_TENSORS and (name == "copy_" or isinstance(args[0], CardTensor))
        assert operation.namespace != "mkldnn", operation
        assert is_allowed or not is_mixed, f"{operation} mixes devices"
        is_masked = name.startswith("index") and any(tensor.dtype == torch.bool for tensor in on_card[1:])
        self.waits += name in READ_A_VALUE or is_masked or not result_on_card

        kwargs |= {"device": torch.device("cpu")} if kwargs.get("device") else {}
        plain_args, plain_kwargs = pytree.tree_map_only(CardTensor, lambda tensor: tensor.held, (args, kwargs))
        result = operation(*plain_args, **plain_kwargs)
        if operation._schema.is_mutable and isinstance(result, torch.Tensor):
            return kwargs.get("out", args[0])
        return pytree.tree_map_only(torch.Tensor, CardTensor, result) if result_on_card else result


CARD = Card()
CUDNN_WAS_ALLOWED = set()
stock_attention = torch.nn.functional.scaled_dot_product_attention


def attention(query, *args, **kwargs):
    if isinstance(query, CardTensor):
        CUDNN_WAS_ALLOWED.add(torch.backends.cuda.cudnn_sdp_enabled())
    return stock_attention(query, *args, **kwargs)


def scoring(load):
    """The largest difference from the CPU's scores, and the waits for a batch of 2 rows and for one of 12."""
    with tempfile.TemporaryDirectory() as cache:
        expected = [estimate.score for estimate in load(device="cpu", cache=False).score(tiny.PAIRS)]
        with CARD:
            scorer, waits = load(device="card", cache=cache), []
            scores = [estimate.score for estimate in scorer.score(tiny.PAIRS)]
            for count in (2, 12):
                CARD.waits = 0
                scorer.score(tiny.parallel(count, seed=count))
                waits.append(CARD.waits)
    return {"difference": max(abs(a - b) for a, b in zip(scores, expected, strict=True)), "waits": waits}


def training(data, xlmr, engine):
    """A task that was set up for the CPU, as a checkpoint's is, and whose model fairseq then moves."""
    from pathlib import Path

    from fairseq_plugins.configuring import resolve_config

    # isort: split
    from fairseq import tasks, utils

    settings = [f"model.encoder={xlmr}", f"model.nmt={engine}", "model.nmt_mode=lora", "model.passes=2"]
    settings += ["model.features=tp,d_var", "model.word_features=true", "model.head_dropout=0", "common.cpu=true"]
    cfg = resolve_config(
        Path(data), "base", Path(), [*settings, "task.precision=fp32", "criterion.translation_weight=1"]
    )
    task = tasks.setup_task(cfg.task)
    model, criterion = task.build_model(cfg.model), task.build_criterion(cfg.criterion)
    task.load_dataset("valid")
    samples = [task.dataset("valid").collater(list(range(count))) for count in (2, 12)]
    expected, waits = criterion(model, samples[-1])[0].item(), []
    with CARD:
        model.to("card")
        for sample in [utils.apply_to_sample(lambda tensor: tensor.to("card"), sample) for sample in samples]:
            task.valid_step(sample, model, criterion)
            CARD.waits = 0
            loss = criterion(model.train(), sample)[0]
            loss.backward()
            waits.append(CARD.waits)
        return {"difference": abs(loss.item() - expected), "waits": waits}


def main(folder, data, xlmr, engine):
    from functools import partial

    from joint_qe import Scorer

    torch.nn.functional.scaled_dot_product_attention = attention
    torch._C._set_only_lift_cpu_tensors(True)
    torch.__future__.set_overwrite_module_params_on_conversion(True)
    torch.autograd.set_multithreading_enabled(False)
    untrained = partial(Scorer.untrained, "en-de", nmt=engine, features="tp,d_tp,attention", passes=2)
    results = {
        "trained": scoring(partial(Scorer.load, folder, precision="fp32")),
        "untrained": scoring(partial(untrained, precision="fp32")),
        "training": training(data, xlmr, engine),
    }
    print(json.dumps({"runs": results, "cudnn_was_allowed": list(CUDNN_WAS_ALLOWED)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
