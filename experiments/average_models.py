"""Average the weights of models from one run, such as its last stages. The last one gives everything else.

.venv/bin/python experiments/average_models.py runs/large-5/model runs/large-6/model -o runs/large-mean
"""

import argparse
from pathlib import Path

import torch

from joint_qe.model.saving import read_joint_manifest
from joint_qe.store.folders import read_weights, write_changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()

    every = [read_weights(folder, read_joint_manifest(folder)) for folder in args.models]
    weights = {
        name: torch.stack([own[name] for own in every]).mean(0) if last.is_floating_point() else last
        for name, last in every[-1].items()
    }
    manifest = read_joint_manifest(args.models[-1]).model_copy(update={"weights_hash": ""})
    write_changed(args.models[-1], args.output, manifest, weights)


if __name__ == "__main__":
    main()
