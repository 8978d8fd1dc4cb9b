"""Hold a real encoder's states, in one padded batch, to those that stock transformers gives for each row alone.

.venv/bin/python experiments/encoder_agreement.py sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2

That model's last layer differs by a relative error of at most 9.0e-07 in fp32, and 0.041 in int8.
"""

import argparse
import json
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from joint_qe import Segment
from joint_qe.model.encoder import Encoder
from joint_qe.model.evidence import EvidenceGatherer
from joint_qe.model.joint import JointModel
from joint_qe.model.runners.registry import scoring_runner
from joint_qe.options import EstimatorOptions, ViewOptions
from joint_qe.text.batching import Row

ROWS = Path(__file__).parents[1] / "tests/released/shipped_rows.jsonl"
CPU = torch.device("cpu")


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("encoder", help="a Hugging Face name or folder")
    name = parser.parse_args().encoder
    pairs = [(row["src"], row["mt"]) for row in map(json.loads, ROWS.read_text().splitlines())]
    pairs.append(("The cat sleeps on the mat. " * 20, "Die Katze schläft auf der Matte. " * 20))
    rows = [Row.of(Segment(*pair)) for pair in pairs]
    stock, tokenizer = AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    ids = [tokenizer(row.mt.text).input_ids + tokenizer(row.src.text).input_ids for row in rows]
    expected = [stock(input_ids=torch.tensor([own])).last_hidden_state[0] for own in ids]
    print(f"{len(rows)} rows of {min(map(len, ids))} to {max(map(len, ids))} subwords")

    for precision in ("fp32", "int8"):
        options = EstimatorOptions(heads="da", top_layers=1)
        model = JointModel(EvidenceGatherer(ViewOptions(), []), Encoder.from_pretrained(name), options).eval()
        batch = model.collator(rows).text.ids
        assert [row[row != tokenizer.pad_token_id].tolist() for row in batch] == ids, "the subwords differ"
        states = scoring_runner(precision, CPU)(model.xlmr_half(), precision, CPU).encode(batch)
        errors = [(own[: len(true)] - true).norm() / true.norm() for own, true in zip(states, expected, strict=True)]
        print(f"{precision}: the worst row's last layer has a relative error of {max(errors):.1e}")


if __name__ == "__main__":
    main()
