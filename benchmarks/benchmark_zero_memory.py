"""How much training state does each of two processes hold under ZeRO, against one plain process?

.venv/bin/python benchmarks/benchmark_zero_memory.py
"""

import argparse
import tempfile
from pathlib import Path

from fairseq_plugins.diagnostics.probe import UPDATES, measure
from fairseq_plugins.diagnostics.synthetic import SIZES, write_synthetic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", choices=SIZES, default="base")
    parser.add_argument("--precision", choices=("fp32", "bf16"), nargs="+", default=["fp32", "bf16"])
    parser.add_argument("--configs", nargs="+", default=["zero1", "zero2", "zero3"])
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_synthetic(folder, SIZES[args.size], rows=2 * UPDATES)
        print("| Precision | Config | Processes | State (GB) | Ratio |\n| --- | --- | --- | --- | --- |")
        for precision in args.precision:
            settings = ["dataset.batch_size=1", "model.passes=2", f"task.precision={precision}"]
            plain = measure(folder, 1, settings).state_bytes
            print(f"| {precision} | none | 1 | {plain / 1e9:.3f} | 1 |", flush=True)
            for config in args.configs:
                state = measure(folder, 2, [*settings, f"task.deepspeed={config}"]).state_bytes
                print(f"| {precision} | {config} | 2 | {state / 1e9:.3f} | {state / plain:.3f} |", flush=True)


if __name__ == "__main__":
    main()
