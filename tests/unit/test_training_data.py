"""MQM ratings, spoiled translations, and the mix of them on one scale."""

import json
import math
import random
from collections import Counter

import pytest

from joint_qe import ErrorSpan, JointQeError, Segment
from joint_qe.records import Example, Labels
from joint_qe.training.datasets.mixing import mix_split
from joint_qe.training.datasets.mqm import read_mqm
from joint_qe.training.datasets.prepared import read_split, write_prepared
from joint_qe.training.datasets.scale import on_common_scale
from joint_qe.training.datasets.synthetic.edits import EDITS
from joint_qe.training.datasets.tuning import held_out_rows, tuning_rows

HEADER = "system\tdoc\tseg_id\trater\tsource\ttarget\tcategory\tseverity\n"
WORDS = "he she big small red green house garden teacher doctor quickly Maria Peter not two three 12 sees finds"


def rows_of(root):
    return [row for split in read_mqm(root).values() for row in split]


def test_googles_lines_become_one_row_with_spans_on_both_sides(tmp_path):
    lines = [
        'a\td\t1\tr\tThe "red dog\tDer <v>Katze</v>.\tAccuracy/Mistranslation\tMajor',
        'a\td\t1\tr\tThe "<v>red</v> dog\tDer Katze.\tAccuracy/Omission\tMinor',
        'a\td\t1\tr\tThe "red dog\tDer Katze<v>.</v>\tFluency/Punctuation\tMinor',
        'b\td\t1\tr\tThe "red dog\tDer rote Hund\tNo-error\tNo-error',
    ]
    (tmp_path / "mqm_ted_ende.tsv").write_text(HEADER + "\n".join(lines) + "\n")
    wrong, right = rows_of(tmp_path)
    assert (wrong.segment.src, wrong.segment.mt, wrong.segment.lang) == ('The "red dog', "Der Katze.", "en-de")
    assert wrong.labels.error_spans == [ErrorSpan(4, 9, "major"), ErrorSpan(9, 10, "minor")]
    assert wrong.labels.omission_spans == [ErrorSpan(5, 8, "minor", "src")]
    assert wrong.labels.quality_100 == pytest.approx(95 * math.exp(-6.1 / 15), abs=0.01)
    assert right.labels == Labels(quality_100=95, error_spans=[], omission_spans=[])

    (tmp_path / "mqm_ted_ende.tsv").write_text(f"{HEADER}{lines[0].replace('Major', 'Huge')}\n")
    with pytest.raises(JointQeError, match=r"ende\.tsv, line 2: the severity is 'huge'"):
        read_mqm(tmp_path)


def test_bio_mqms_last_index_is_inside_the_span(tmp_path):
    error = {"startIndex": 4, "endIndex": 8, "severity": "Critical", "error_category": "A", "error_subcategory": "B"}
    row = {"DOC_ID": "1", "SEG_ID": "1", "Annotator_ID": "r", "source": "The dog", "target": "Der Katze"}
    (tmp_path / "en2de").mkdir()
    (tmp_path / "en2de/engine.json").write_text(json.dumps([row | {"source_errors": [], "target_errors": [error]}]))
    (example,) = rows_of(tmp_path)
    assert (example.segment.system, example.labels.error_spans) == ("engine", [ErrorSpan(4, 9, "critical")])


def rated(count, lang="en-de", **labels):
    return [Example(Segment(f"s{n}", "a b c", lang=lang), Labels(**labels)) for n in range(count)]


def test_each_kind_of_label_reaches_the_common_scale():
    def qualities(*labels):
        return [row.labels.quality_100 for row in on_common_scale([rated(1, **each)[0] for each in labels])]

    assert qualities({"da": -1}, {"da": 1}) == qualities({"da": 2}, {"da": 4}) == [55, 85]
    assert qualities({"da": 20}, {"da": 90}) == [20, 90]
    assert qualities({"da": -1, "da_raw": 40}, {"da": 1, "da_raw": 80}) == [40, 80]
    assert qualities({"hter": 0}, {"error_spans": [ErrorSpan(0, 1, "major")]}, {}) == [95, 68.07]


def test_a_post_edit_gives_a_quality_and_spans():
    rows = tuning_rows(rated(30, pe="a b c") + rated(30, pe="a x y"), pretokenized=False)
    assert rows[0].labels == Labels(quality_100=95, error_spans=[])
    assert rows[-1].labels.quality_100 == pytest.approx(95 * math.exp(-25 * 2 / 3 / 15), abs=0.01)
    assert rows[-1].labels.error_spans == [ErrorSpan(2, 5, "major")]
    held_out = held_out_rows(rows)
    assert len(held_out) == 20
    assert {row % 30 for row in held_out}.isdisjoint(row % 30 for row in set(range(60)) - held_out)


def test_a_mix_lifts_small_pairs_and_each_stage_has_new_rows(tmp_path):
    pairs = rated(900, quality_100=50) + rated(100, "ro-en", quality_100=60) + rated(99, "en-it", quality_100=70)
    write_prepared(tmp_path / "a", {"train": pairs})
    write_prepared(tmp_path / "b", {"train": rated(500, "zh-en", hter=0.5)})
    first, second = (mix_split({tmp_path / "a": 2, tmp_path / "b": 1}, "train", 300, n, 1, ["en-it"]) for n in (1, 2))
    # 200 rows shared as 9 ** 0.7 to 1.
    assert Counter(row.segment.lang for row in first) == {"en-de": 165, "ro-en": 35, "zh-en": 100}
    assert not {row.segment for row in first} & {row.segment for row in second}


@pytest.fixture(scope="module")
def spoiled(tmp_path_factory):
    """Languages that are English in a cipher, so that each word's translation is known."""
    from joint_qe.cli import main

    folder, rng = tmp_path_factory.mktemp("spoiled"), random.Random(0)
    with (folder / "text.jsonl").open("w") as stream:
        for number in range(300):
            words = rng.sample(WORDS.split(), 8)
            english = f"So the {' '.join(words[:5])}, {' '.join(words[5:])}."
            texts = {"en": english, "de": cipher(english, 1), "da": cipher(english, 2)}
            stream.write(json.dumps({"doc": f"d{number // 5}", "text": texts}) + "\n")
    flags = ["prepare", "synthetic", "--from", str(folder / "text.jsonl"), "--rows", "1500", "-o"]
    assert [main([*flags, str(folder / name)]) for name in ("data", "again")] == [0, 0]
    assert (folder / "data/train.jsonl").read_bytes() == (folder / "again/train.jsonl").read_bytes()
    return {split: read_split(folder / "data", split) for split in ("train", "test")}


def cipher(text, shift):
    return "".join(chr(ord(c) + shift) if c.isascii() and c.isalpha() and c.lower() < "x" else c for c in text)


def test_the_test_split_has_its_own_languages_and_documents(spoiled):
    assert {row.segment.lang for row in spoiled["test"]} == {"en-da", "da-en"}
    assert {row.segment.lang for row in spoiled["train"]} == {"en-de", "de-en"}
    train, test = (
        {
            text
            for row in rows
            for text in (row.segment.src, row.segment.mt)
            if text.startswith("So ") and len(text) > 40
        }
        for rows in spoiled.values()
    )
    assert test
    assert not train & test
    assert {row.segment.system for row in spoiled["train"]} >= EDITS.keys() - {"wrong-form"}


def test_a_spoiled_row_differs_from_its_original_where_its_span_says(spoiled):
    checked = 0
    for good, bad in zip(spoiled["test"][::2], spoiled["test"][1::2], strict=True):
        assert (good.segment.system, good.labels.error_spans, good.segment.id) == ("original", [], bad.segment.id)
        assert (good.segment.src, good.segment.mt) != (bad.segment.src, bad.segment.mt)
        assert bad.labels.quality_100 < good.labels.quality_100
        if bad.segment.system in ("opposite", "name", "wrong-word", "pronoun", "number"):
            (span,), is_into_english = bad.labels.error_spans, bad.segment.lang == "da-en"
            ours = cipher(bad.segment.mt, 2 * is_into_english).split()
            expected = cipher(bad.segment.src, 2 * (not is_into_english)).split()
            wrong = [place for place, (a, b) in enumerate(zip(ours, expected, strict=True)) if a != b]
            assert wrong == [bad.segment.mt[: span.start].count(" ")]
            checked += 1
    assert checked > 10
