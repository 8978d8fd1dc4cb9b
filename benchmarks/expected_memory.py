"""The memory that training is expected to need on each GPU, for XLM-R large and a Transformer-big. Nothing trains.

.venv/bin/python benchmarks/expected_memory.py
"""

import tempfile
from pathlib import Path

import torch

from fairseq_plugins.deepspeed_config import read_config, sharding_of, shipped_configs
from fairseq_plugins.diagnostics.synthetic import LANG, SIZES, write_synthetic
from joint_qe.heads import HEADS
from joint_qe.model.encoder import Encoder
from joint_qe.model.evidence import EvidenceGatherer
from joint_qe.model.joint import JointModel
from joint_qe.model.memory import Sharding, expected_bytes
from joint_qe.model.training import checkpoint_activations, select_trainable
from joint_qe.options import EstimatorOptions, RuntimeOptions, ViewOptions

ROWS, SUBWORDS, GPUS = 16, 100, (1, 4)


def main() -> None:
    shardings = {"none": [Sharding()] * len(GPUS)}
    shardings |= {name: [sharding_of(read_config(name), count) for count in GPUS] for name in shipped_configs()}
    columns = {}
    with tempfile.TemporaryDirectory() as folder:
        write_synthetic(Path(folder), SIZES["large"], rows=2)
        for mode in ("frozen", "lora", "full"):
            gatherer = EvidenceGatherer.from_pretrained(ViewOptions(LANG, f"{folder}/nmt", nmt_mode=mode))
            encoder = Encoder.from_pretrained(f"{folder}/encoder")
            model = JointModel(gatherer, encoder, EstimatorOptions(heads=",".join(HEADS)))
            select_trainable(model)
            model.prepare(RuntimeOptions("bf16", no_cache=True), torch.device("cuda"))
            for title in (mode, f"{mode}, recomputed"):
                columns[title] = [
                    " / ".join(f"{sum(expected_bytes(model, ROWS, SUBWORDS, s).values()) / 1e9:.1f}" for s in each)
                    for each in shardings.values()
                ]
                checkpoint_activations(model)
    print(f"| DeepSpeed | {' | '.join(columns)} |\n{'| --- ' * (1 + len(columns))}|")
    for cells in zip(shardings, *columns.values(), strict=True):
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
