"""Check a GPU against the CPU, and measure each DeepSpeed config on it. Nothing is downloaded.

The models have random weights and the sizes of XLM-R large and Transformer-big.

examples:
  joint-qe check-gpu
  joint-qe check-gpu --processes 4 --configs zero2,zero3 model.nmt_mode=lora
  joint-qe check-gpu --device cpu --size base model.passes=4
"""

import argparse

from joint_qe.errors import JointQeError
from joint_qe.plugins import load_plugin


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--size", choices=("large", "base", "tiny"), default="large")
    parser.add_argument("--processes", type=int, metavar="N", help="default: one for each GPU")
    parser.add_argument("--configs", metavar="NAMES", help="with commas between (default: none, and every shipped one)")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="changes to the training config")


def run(args: argparse.Namespace) -> None:
    import torch

    if args.device == "cuda" and not torch.cuda.is_available():
        raise JointQeError(f"torch {torch.__version__} sees no GPU, so nothing was checked; --device cpu runs it here")
    processes = args.processes or (torch.cuda.device_count() if args.device == "cuda" else 1)
    check = load_plugin("fairseq_check_gpu", "check-gpu")
    for line in check(args.device, args.size, processes, args.configs, args.overrides):
        print(line, flush=True)
