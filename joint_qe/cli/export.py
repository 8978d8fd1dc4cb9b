"""Turn a training checkpoint into a model folder, which scores without fairseq.

examples:
  joint-qe export checkpoints/checkpoint_best.pt -o my-model
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path, metavar="CHECKPOINT", help="a .pt file that training wrote")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder to write")


def run(args: argparse.Namespace) -> None:
    from joint_qe.checkpoints import export

    export(args.checkpoint, args.output)
