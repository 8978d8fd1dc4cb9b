"""Turn a training checkpoint into a model folder, which scores without fairseq.

examples:
  joint-qe export checkpoints/checkpoint_best.pt -o my-model
"""

import argparse
import logging
from pathlib import Path

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path, metavar="CHECKPOINT", help="a .pt file that training wrote")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder to write")


def run(args: argparse.Namespace) -> None:
    from joint_qe.bundle import awaits_refit
    from joint_qe.checkpoints import export

    export(args.checkpoint, args.output)
    if awaits_refit(args.output):
        logger.warning("%s has late features, which count only after a refit; run joint-qe refit on it", args.output)
