"""Show or clear the cache of NMT traces and of int8 weights. JOINT_QE_CACHE_GB sets the traces' size cap.

examples:
  joint-qe cache
  joint-qe cache clear
"""

import argparse

from joint_qe.cli.scoring import add_option
from joint_qe.nmt.cache import TraceCache
from joint_qe.options import RuntimeOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("info", "clear"), default="info")
    add_option(parser, RuntimeOptions, "cache_dir")


def run(args: argparse.Namespace) -> None:
    from joint_qe.model.int8_cache import Int8Cache

    cache, weights = TraceCache(args.cache_dir), Int8Cache(args.cache_dir)
    if args.action == "clear":
        cache.clear()
        weights.clear()
    size = cache.path.stat().st_size if cache.path.exists() else 0
    print(f"{cache.path}: {cache.count():,} entries, {size / 1e6:,.1f} MB of at most {cache.max_bytes / 1e6:,.0f} MB")
    if files := weights.files():
        print(f"{weights.folder}: {sum(path.stat().st_size for path in files) / 1e6:,.1f} MB of int8 weights")
