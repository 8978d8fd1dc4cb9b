import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from joint_qe import JointQeError
from joint_qe.documents.opening import document_of, read_labelled
from joint_qe.documents.reading import Reading
from joint_qe.documents.rows import parse_row, row_of
from joint_qe.documents.tables.cells import write_table
from joint_qe.documents.tables.json_text import json_line
from joint_qe.files.inputs import read_lines
from joint_qe.files.outputs import writing_file, writing_folder
from joint_qe.records import Example

CELLS = st.text(st.characters(codec="utf-8", exclude_characters="\x00\r"), min_size=1).filter(str.strip)


def table(tmp_path, name, content, **reading):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [Example(unit.segment, unit.labels) for unit in document_of(tmp_path / name, Reading(**reading)).units()]


def texts(examples):
    return [(example.segment.src, example.segment.mt) for example in examples]


@pytest.mark.parametrize("content", ["é\nb\n", "é\r\nb\r\n", "\ufeffé\nb\n", "é\nb"])
def test_line_ends_and_a_bom_change_nothing(tmp_path, content):
    (tmp_path / "f").write_bytes(content.encode())
    assert list(read_lines(tmp_path / "f")) == ["é", "b"]


@pytest.mark.parametrize("inside", ["\u2028", "\x85", "\f", "\r"])
def test_only_lf_ends_a_line(tmp_path, inside):
    (tmp_path / "f").write_bytes(f"a{inside}b\n".encode())
    assert list(read_lines(tmp_path / "f")) == [f"a{inside}b"]


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("utf-16-le", 1), ("cp1252", 2)])
def test_another_encoding_must_be_named(tmp_path, encoding, line):
    (tmp_path / "f").write_bytes("a\né\n".encode(encoding))
    with pytest.raises(JointQeError, match=f"f, line {line}: .*--encoding"):
        list(read_lines(tmp_path / "f"))
    assert list(read_lines(tmp_path / "f", encoding)) == ["a", "é"]


def test_tsv_cells_are_kept_as_text(tmp_path):
    examples = table(tmp_path, "f.tsv", 'src\tmt\n"open\tNA\nnull\tnan\n')
    assert texts(examples) == [('"open', "NA"), ("null", "nan")]


@pytest.mark.parametrize(
    "content",
    [
        'src,mt\n"a\nb","c, d"\n',
        'Report for May;;\r\n;;\r\n Original ;TRANSLATION;Note\r\n;;\r\n"a\r\nb";c, d;x\r\n\r\n',
        'Target,Source\n"c, d","a\nb"',
    ],
)
def test_spreadsheet_csvs(tmp_path, content):
    assert texts(table(tmp_path, "f.csv", content)) == [("a\nb", "c, d")]


def test_other_headers_through_an_option(tmp_path):
    assert texts(table(tmp_path, "f.csv", "EN,DE\na,b\n", columns={"src": "en", "mt": "de"})) == [("a", "b")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.csv", "EN,DE\na,b\n", "line 1: .*--column"),
        ("f.csv", "src,mt\na,b\na,b,c\n", "line 3: 3 cells for 2"),
        ("f.csv", 'src,mt\na,b\n"a,b\nc,d\n', "line 3: broken CSV"),
        ("f.csv", "src,mt,MT\na,b,c\n", "two columns"),
        ("f.csv", "src;mt;da\na;b;0,5\n", "line 2: da is '0,5'.*decimal point"),
        ("f.tsv", "src\tmt\na\n", "line 2: 1 cells"),
        ("f.tsv", "src\tmt\tnote\ra\tb\tc\r", "line 1: it has CR line ends"),
        ("f.tsv", '"src"\t"mt"\n"a"\t"b"\n', "line 1: it has quoted cells; give --input-format csv"),
        ("f.tsv", "src;mt\na;b\n", "line 1: it has ';' between its cells"),
        ("f.tsv", "src\tmt\thter\na\tb\t35\n", "percentage"),
        ("f.tsv", "src\tmt\ttags\na\tb c\tOK OK OK OK\n", "line 2: 4 MT tags for 2 words"),
        ("f.tsv", "src\tmt\ttags\na\tb\tFINE\n", "OK or BAD"),
        ("f.jsonl", '{"src": "a", "mt": "b"}\n[1]\n', "line 2: this is not a JSON object"),
        ("f.jsonl", '{"src": "a", "mt": null}\n', "line 1: mt must be text"),
        ("f.jsonl", '{"src": "a", "mt": "b", "mt_spans": [[0, 5]]}\n', "inside the text"),
        ("f.jsonl", '{"src": "a", "mt": "b", "tokens": ["b"], "logprobs": [0.9]}\n', "not a log-probability"),
        ("f.jsonl", '{"src": "a", "mt": "b", "tokens": ["b"], "logprobs": [-1, -1, -1]}\n', "3 log-prob"),
        ("f.jsonl", json.dumps({"src": "a" * 100_001, "mt": "b"}), "limit is 100,000"),
        ("f.txt", "a\n", "--input-format"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_tables_name_the_file_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(JointQeError, match=f"{name}.*{message}"):
        table(tmp_path, name, content, labelled=True)


@pytest.mark.parametrize(
    ("tags", "gaps"), [("OK BAD", None), ("OK BAD OK", None), ("BAD OK OK BAD OK", [True, False, False])]
)
def test_the_three_counts_of_tags(tags, gaps):
    labels = parse_row({"src": "a", "mt": "b, c", "mt_tags": tags}, labelled=True).labels
    assert (labels.mt_tags, labels.gap_tags) == ([False, True], gaps)


def test_line_aligned_files_by_their_prefix(tmp_path):
    for ending, content in {"src": "a\nb\n", "mt": "c\nd\n", "hter": "0.5\n\n", "source_tags": "BAD\nOK\n"}.items():
        (tmp_path / f"train.{ending}").write_text(content)
    examples = list(read_labelled(str(tmp_path / "train"), Reading(labelled=True)))
    assert [(e.segment.mt, e.labels.hter, e.labels.src_tags) for e in examples] == [
        ("c", 0.5, [True]),
        ("d", None, [False]),
    ]


@given(st.lists(st.tuples(CELLS, CELLS), max_size=4))
def test_any_text_survives_csv_and_jsonl(tmp_path_factory, pairs):
    folder, content = tmp_path_factory.getbasetemp(), io.StringIO()
    csv.writer(content).writerows([("src", "mt"), *pairs])
    examples = table(folder, "any.csv", content.getvalue())
    assert texts(examples) == pairs
    assert table(folder, "any.jsonl", "".join(json_line(row_of(example)) for example in examples)) == examples


@pytest.mark.parametrize(("kind", "expected"), [("csv", "'=1+1,-0.5,a\tb\r\n"), ("tsv", "'=1+1\t-0.5\ta b\n")])
def test_a_formula_stays_text(kind, expected):
    stream = io.StringIO()
    write_table(stream, [["=1+1", -0.5, "a\tb"]], kind)
    assert stream.getvalue() == expected


def test_a_failed_write_leaves_what_was_there(tmp_path):
    def fail():
        with writing_file(tmp_path / "out") as stream:
            stream.write("new")
            raise KeyboardInterrupt

    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


def test_a_folder_replaces_only_its_own_kind_and_keeps_other_files(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(JointQeError, match="holds something else"), writing_folder(tmp_path, "marker"):
        pass
    (tmp_path / "marker").write_text("old")
    with writing_folder(tmp_path, "marker") as scratch:
        (scratch / "marker").write_text("new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"marker": "new", "notes": "mine"}


def test_a_tsv_line_of_empty_cells_is_a_row_and_a_blank_line_is_not(tmp_path):
    examples = table(tmp_path, "f.tsv", "src\tmt\na\tb\n\t\n\nc\td\n")
    assert [each.segment.src for each in examples] == ["a", "", "c"]


def test_writing_to_dev_stdout_appends_where_the_shell_does(capfd):
    print("before")
    with writing_file("/dev/stdout") as stream:
        stream.write("after\n")
    assert capfd.readouterr().out == "before\nafter\n"
