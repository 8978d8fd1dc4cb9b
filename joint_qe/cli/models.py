"""List the models that come with joint-qe, or download what one needs ahead of time.

A shipped model is a few megabytes of adapters. The XLM-R beneath them comes from Hugging Face on
first use, and stays in its cache, which HF_HOME moves.

examples:
  joint-qe models
  joint-qe models download base
"""

import argparse
import sys

from joint_qe.store.shipped import default_model, find_model, newest_by_size, shipped_models


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "download"), default="list")
    parser.add_argument("model", nargs="?", metavar="MODEL", help="a name or a folder (default: the default model)")


def run(args: argparse.Namespace) -> None:
    from joint_qe.model.saving import read_joint_manifest
    from joint_qe.store.references import fetch, is_downloaded

    if args.action == "download":
        folder = find_model(args.model) if args.model else default_model()
        for reference in read_joint_manifest(folder).references.values():
            print(f"{reference.repo} is in {fetch(reference)}", file=sys.stderr)
        return
    print("model\talso named\tweights\tneeds\tMB\tdownloaded")
    for name, folder in shipped_models().items():
        manifest = read_joint_manifest(folder)
        references = manifest.references.values()
        others = [size for size, newest in newest_by_size().items() if newest == folder]
        cells = [
            name,
            ", ".join(others + ["the default"] * (folder == default_model())),
            manifest.weights_hash[:12],
            ", ".join(reference.repo for reference in references),
            f"{manifest.referenced_bytes / 1e6:,.0f}",
            "yes" if all(map(is_downloaded, references)) else "no",
        ]
        print(*cells, sep="\t")
