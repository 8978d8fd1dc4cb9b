"""`prepare rated`, and the groups that `prepare mix --groups` keeps for a ranking loss."""

from itertools import groupby

import pytest

from joint_qe import ErrorSpan, JointQeError, Segment
from joint_qe.cli import main
from joint_qe.records import Example, Labels
from joint_qe.training.datasets.mixing import mix_split
from joint_qe.training.datasets.prepared import read_split, write_prepared
from joint_qe.training.datasets.rated import read_rated
from joint_qe.training.datasets.splitting import split_of

import tiny


def doc_in(split, valid_share, test_share=0.0):
    return next(doc for doc in map(str, range(1000)) if split_of(doc, valid_share, test_share) == split)


@pytest.fixture
def rated(tmp_path):
    row = {"lang": "en-cs", "src": "a cat", "mt": "jeden pes", "doc": doc_in("train", 0.1)}
    edits = {"hter": 0.5, "edited": [{"start": 6, "end": 9}]}
    tiny.write_jsonl(tmp_path / "mlqe-pe-four-pairs.jsonl", [row | edits | {"score": z} for z in (-1, 1)])
    comments = [
        ("nine char", 0, "train", [1, 1, 0]),
        ("disputed!", 1, "train", [1, 0, 0]),
        ("far too long to match", 1, "train", [0, 0, 0]),
        ("ten chars.", 1, "train", [0, 0, 0]),
        ("for dev", 1, "dev", [1, 0, 0]),
        ("for test", 0, "test", []),
    ]
    keys = ("src", "score", "split", "votes")
    tiny.write_jsonl(tmp_path / "mlqe-pe-critical.jsonl", [row | dict(zip(keys, own, strict=True)) for own in comments])
    train, test = (doc_in(split, 0.03, 0.2) for split in ("train", "test"))
    crawled = [(label, label, train) for label in ("V", "F", "E", "A", "L", "MT", "T")]
    crawled += [("Add to cart", "V", train), ("Add to cart", "V", test), ("wrong", "E", test)]
    tiny.write_jsonl(
        tmp_path / "paracrawl-v3.jsonl", [row | {"src": s, "label": label, "doc": doc} for s, label, doc in crawled]
    )
    return tmp_path


def of_set(rows, name):
    return [row for row in rows if row.segment.id.startswith(name)]


def test_z_scores_reach_the_scale_and_decide_the_severity_of_edits(rated):
    worse, better = (row.labels for row in of_set(read_rated(rated)["train"], "assessed"))
    assert worse == Labels(quality_100=55, error_spans=[ErrorSpan(6, 9, "major")])
    assert better == Labels(quality_100=85, error_spans=[ErrorSpan(6, 9, "minor")])


def test_a_critical_row_is_grouped_with_an_undisputed_one_of_its_length(rated):
    splits = {split: of_set(rows, "critical") for split, rows in read_rated(rated).items()}
    assert [(row.segment.id, row.segment.src, row.labels) for row in splits["train"]] == [
        ("critical/0", "ten chars.", Labels(quality_100=72)),
        ("critical/0", "nine char", Labels(quality_100=35)),
    ]
    assert [row.segment.src for row in splits["valid"] + splits["test"]] == ["for dev", "for test"]


def test_the_crawls_test_rows_and_doubtful_labels_are_not_trained_on(rated):
    assert main(["prepare", "rated", "--from", str(rated), "-o", str(rated / "data")]) == 0
    train, test = (of_set(read_split(rated / "data", split), "paracrawl") for split in ("train", "test"))
    assert {row.segment.src: row.labels.quality_100 for row in train} == {"V": 88, "F": 75, "A": 20}
    assert [row.segment.system for row in test] == ["paracrawl-V", "paracrawl-E"]


def test_a_bad_row_is_named_by_its_file_and_line(rated):
    with (rated / "paracrawl-v3.jsonl").open("a") as stream:
        stream.write('{"lang": "en-de", "src": "a"}\n')
    with pytest.raises(JointQeError, match=r"paracrawl-v3.jsonl, line 11: mt is None; give every row lang, src"):
        read_rated(rated)


def example(identifier, src, mt, lang="en-de"):
    return Example(Segment(src, mt, id=identifier, lang=lang), Labels(quality_100=50))


def groups_of(rows):
    runs = groupby(rows, lambda row: (row.segment.id, row.segment.lang))
    return [[row.segment.mt for row in run] for _, run in runs]


@pytest.fixture
def shares(tmp_path):
    pairs = [example(n, f"source {n} {place}", f"pair {n} {place}") for n in range(60) for place in range(2 + n % 3)]
    # As MQM lists them: system by system. The last system repeats the first.
    systems = [example(n, f"source {n}", f"mqm {n} {system % 7}") for system in range(8) for n in range(30)]
    write_prepared(tmp_path / "pairs", {"train": pairs, "valid": pairs})
    write_prepared(tmp_path / "mqm", {"train": systems, "valid": systems})
    return {tmp_path / "pairs": 1, tmp_path / "mqm": 1}


def test_a_mix_keeps_groups_whole_and_draws_rated_rows_by_source(shares, tmp_path):
    flags = [f"--share={folder}=1" for folder in shares]
    assert main(["prepare", "mix", *flags, "--rows", "300", "--groups", "-o", str(tmp_path / "mix")]) == 0
    rows = read_split(tmp_path / "mix", "train")
    assert 300 <= len(rows) <= 306
    for group in groups_of(rows):
        kind, number, _ = group[0].split()
        if kind == "pair":
            assert group == [f"pair {number} {place}" for place in range(2 + int(number) % 3)]
        else:
            assert 2 <= len(set(group)) == len(group) <= 4
            assert all(text.startswith(f"mqm {number} ") for text in group)
    assert len({row.segment.id for row in rows}) == len(groups_of(rows))


def test_each_stage_has_new_groups_and_skips_none(shares):
    first, second, both = (
        {row.segment.mt for row in mix_split(shares, "train", rows, stage, 1, keeps_groups=True)}
        for rows, stage in ((100, 1), (100, 2), (200, 1))
    )
    assert not first & second
    assert first | second == both


def test_a_language_is_kept_out_on_either_side_and_in_any_region(tmp_path):
    langs = ["en-de", "en-da", "da-en", "de-hu", "en-pt_BR"]
    write_prepared(tmp_path, {"train": [example(n, "a", "b", lang) for n, lang in enumerate(langs)]})
    rows = mix_split({tmp_path: 1}, "train", 5, 1, 1, without_languages=["da", "hu", "pt"])
    assert [row.segment.lang for row in rows] == ["en-de"]
