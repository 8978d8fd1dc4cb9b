"""Turn a training checkpoint into a model folder, which scores without fairseq.

A model that trained with LoRA refers to XLM-R and does not hold it. With --self-contained, the new
folder holds everything and needs no network. That works on a checkpoint or on a model folder.

examples:
  joint-qe export checkpoints/checkpoint_best.pt -o my-model
  joint-qe export runs/lora/model --self-contained -o my-whole-model
  joint-qe export base --self-contained -o base-offline
"""

import argparse
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.store.shipped import find_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "checkpoint", type=Path, metavar="CHECKPOINT", help="a .pt file that training wrote, or a model"
    )
    parser.add_argument("--self-contained", action="store_true", help="store the pretrained models in the folder")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder to write")


def run(args: argparse.Namespace) -> None:
    if not args.checkpoint.is_file():
        args.checkpoint = find_model(args.checkpoint)
    if args.checkpoint.is_dir() and not args.self_contained:
        raise JointQeError(f"{args.checkpoint} is a folder; give a checkpoint's .pt file, or add --self-contained")

    from joint_qe.training.exporting import export_checkpoint, export_self_contained

    if args.checkpoint.is_dir():
        export_self_contained(args.checkpoint, args.output)
    else:
        export_checkpoint(args.checkpoint, args.output, args.self_contained)
