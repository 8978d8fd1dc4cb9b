"""Subtitles: what is paired with what, and that nothing of ours can reach a viewer."""

import re
from pathlib import Path

import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from joint_qe import JointQeError

from tiny import read_jsonl
from verdicts import CASES, annotated, segments_of

OUR_NOTE = re.compile(r"NOTE joint-qe: [^\r\n]*(\r?\n){2}")
SENTENCE = [(1, 2, "If you touch"), (2, 3, "the red wire"), (3, 4, "it rings.")]


def timing(start, end, mark="."):
    return " --> ".join(f"00:00:{time:06.3f}".replace(".", mark) for time in (start, end))


def vtt(*cues):
    return "WEBVTT\n\n" + "\n".join(f"{timing(start, end)}\n{text}\n" for start, end, text in cues)


def srt(*cues):
    return "\n".join(f"{n}\n{timing(start, end, ',')}\n{text}\n" for n, (start, end, text) in enumerate(cues, 1))


def shown_by_a_player(text):
    """By WebVTT's rules: an empty line ends a block, and a line with an arrow begins a cue."""
    cues = []
    for block in re.split(r"\n{2,}", text.replace("\r\n", "\n").strip("\n")):
        cues += [cue.strip("\n") for cue in re.split(r"(?m)^(?=.*-->)", block)[1:]]
    return cues


@pytest.fixture
def pair(tmp_path):
    """Saves the two, and gives the translation's path and how to read it."""

    def save(source, target):
        paths = []
        for name, content in (("en", source), ("de", target)):
            paths.append(tmp_path / f"{name}.{'vtt' if 'WEBVTT' in str(content) else 'srt'}")
            paths[-1].write_bytes(content if isinstance(content, bytes) else content.encode())
        return {"path": paths[1], "sources": str(paths[0])}

    return save


def pairs_of(**given):
    return [(segment.src, segment.mt) for segment in segments_of(**given)]


def if_one_sided(segment):
    return None if segment.src and segment.mt else "alone"


def test_a_dropped_cue_is_a_finding_and_the_srt_comes_back_as_it_was(cli, files, shipped):
    given = ["-s", CASES / "dropped-cue.en.srt", "-t", CASES / "dropped-cue.de.srt"]
    assert cli("score", *given, "-o", "out.jsonl")[0] == cli("score", *given, "-o", "out.srt")[0] == 0
    row = read_jsonl("out.jsonl")[2]
    assert (row["id"], row["src"], row["decision"]) == ("00:00:07.000", "Do not touch the wire!", "review")
    assert [finding["rule"] for finding in row["findings"]] == ["untranslated"]
    assert Path("out.srt").read_bytes() == (CASES / "dropped-cue.de.srt").read_bytes()


def test_a_dropped_and_an_added_cue_get_notes_in_webvtt(cli, files, lenient):
    Path("en.vtt").write_text(vtt((1, 2, "The dog."), (4, 5, "The cat."), (7, 8, "Water.")))
    Path("de.vtt").write_text(vtt((1, 2, "Die Hund."), (7, 8, "Wasser."), (10, 11, "Brot.")))
    assert cli("score", "-s", "en.vtt", "-t", "de.vtt", "-o", "out.vtt")[0] == 0
    notes = re.findall(r"NOTE joint-qe: review(.*)\n\n(\S+)", Path("out.vtt").read_text())
    assert [time for _, time in notes] == ["00:00:07.000", "00:00:10.000"]
    assert re.search(r"untranslated.*\(at 00:00:04.000: The cat.\)", notes[0][0])


@pytest.mark.parametrize("write", [srt, vtt])
@pytest.mark.parametrize("in_its_place", [[], [(2, 3, "")], [(2, 3, "<i> </i>")]])
def test_a_cue_that_is_dropped_or_emptied_inside_a_sentence_stands_alone(pair, write, in_its_place):
    given = pair(write(*SENTENCE), write((1, 2.1, "Wenn du"), *in_its_place, (3, 4, "klingelt es.")))
    assert pairs_of(**given) == [("If you touch", "Wenn du"), ("the red wire", ""), ("it rings.", "klingelt es.")]


@pytest.mark.parametrize(
    "times",
    [[(1, 2), (2, 3), (3, 4)], [(1, 4)], [(1, 2.4), (2.6, 4)], [(1.4, 2.4), (2.4, 3.4), (3.4, 4.4)]],
)
def test_merged_and_retimed_cues_are_not_taken_for_dropped(pair, times):
    given = pair(srt(*SENTENCE), srt(*((*own, "Wort") for own in times)))
    assert pairs_of(**given) == [("If you touch the red wire it rings.", " ".join(["Wort"] * len(times)))]


def test_cues_that_barely_meet_are_a_pair(pair):
    assert pairs_of(**pair(srt((1, 2, "Yes.")), srt((1.7, 2.7, "Ja.")))) == [("Yes.", "Ja.")]


def test_a_long_caption_does_not_hide_a_dropped_cue_under_it(pair):
    given = pair(srt((0, 9, "PARIS."), (1, 2, "Yes."), (4, 5, "No.")), srt((0, 9, "PARIS."), (4, 5, "Nein.")))
    assert pairs_of(**given) == [("PARIS.", "PARIS."), ("Yes.", ""), ("No.", "Nein.")]


def test_a_translation_that_stops_early_is_read_and_one_that_is_out_of_step_is_refused(pair):
    source = [(start, start + 1, "Yes.") for start in (0, 10, 20, 30)]
    assert [mt for _, mt in pairs_of(**pair(srt(*source), srt((0, 1, "Ja."))))] == ["Ja.", "", "", ""]
    with pytest.raises(JointQeError, match="synchronise"):
        pairs_of(**pair(srt(*source), srt(*((start + 5, end + 5, "Ja.") for start, end, _ in source))))


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("WEBVTT\n\nA\nJa.\n\nB\nNein.\n", "WEBVTT\n\nA\nJa.\n\nB\nNein.\n\n!\n\n"),
        ("WEBVTT\n\nA\nJa.\n\nB\nNein.", "WEBVTT\n\nA\nJa.\n\nB\nNein.\n\n!\n\n"),
        ("WEBVTT\nB\nNein.\nC\nGut.\n", "WEBVTT\n\n!\n\nB\nNein.\nC\nGut.\n"),
        ("WEBVTT\n\nA\nJa.\n\nname\nC\nGut.\n", "WEBVTT\n\nA\nJa.\n\n!\n\nname\nC\nGut.\n"),
        ("WEBVTT\n\nA\n \nJa.\nC\nGut.\n", "WEBVTT\n\nA\n \nJa.\n\n!\n\nC\nGut.\n"),
        ("WEBVTT\n\nA\nJa.\n\nB\n\nC\nGut.\n", "WEBVTT\n\nA\nJa.\n\n!\n\nB\n\nC\nGut.\n"),
    ],
)
def test_the_note_of_a_dropped_cue_is_a_block_where_the_cue_belongs(pair, target, expected):
    times = {"A": (1, 2), "B": (4, 5), "C": (7, 8)}
    target, expected = (re.sub(r"\b[ABC]\b", lambda m: timing(*times[m[0]]), text) for text in (target, expected))
    source = vtt(*((*own, "Yes.") for own in times.values()))
    copy = annotated(message_for=if_one_sided, **pair(source, target))
    assert re.sub("NOTE joint-qe: .*", "!", copy.decode()) == expected
    assert annotated(message_for=if_one_sided, **pair(source, copy)) == copy


def test_a_note_holds_no_arrow_and_our_output_can_be_read_again(cli, files, shipped):
    assert cli("score", "-s", CASES / "en.vtt", "-t", CASES / "arrow-in-note.vtt", "-o", "once.vtt")[0] == 0
    assert cli("score", "-s", CASES / "en.vtt", "-t", "once.vtt", "-o", "twice.vtt")[0] == 0
    copy = Path("once.vtt").read_text("utf-8")
    assert "NOTE joint-qe: review" in copy
    assert copy == Path("twice.vtt").read_text("utf-8")
    assert shown_by_a_player(copy) == shown_by_a_player((CASES / "arrow-in-note.vtt").read_text("utf-8"))


def test_the_notes_of_the_first_release_are_read_past_and_removed(pair):
    source, clean = vtt((1, 2, "Yes.")), vtt((1, 2, "Ja."))
    given = pair(
        source, clean.replace("\n\n", "\n\nNOTE joint-qe: review, score 3: tag: {b,-->} is not in the source\n\n")
    )
    assert annotated(message_for=lambda _: None, **given).decode() == clean
    given = pair(source, srt((1, 2, "{\\joint-qe: review, score 3: number: 1}{\\an8}Ja.")))
    assert pairs_of(**given) == [("Yes.", "{\\an8}Ja.")]
    assert annotated(**given).decode() == srt((1, 2, "{\\an8}Ja."))


def test_a_reply_under_our_note_stays_a_note(pair):
    noted = vtt((1, 2, "Ja.")).replace("\n\n", "\n\nNOTE joint-qe: review, score 3\nIt is right.\n\n")
    copy = annotated(message_for=lambda _: None, **pair(vtt((1, 2, "Yes.")), noted))
    assert copy.decode() == noted.replace(" joint-qe: review, score 3", "")


def test_each_side_has_its_own_encoding(pair):
    source, target = srt((1, 2, "A café.")), srt((1, 2, "Ein Café."))
    given = pair(source, target.encode("cp1252"))
    assert pairs_of(**given, encoding="cp1252", source_encoding="utf-8") == [("A café.", "Ein Café.")]
    with pytest.raises(JointQeError, match=r"en.srt, line 3: this is UTF-8.*--source-encoding"):
        pairs_of(**given, encoding="cp1252")
    given = pair(source.encode("cp1252"), target)
    assert pairs_of(**given, source_encoding="cp1252") == [("A café.", "Ein Café.")]
    with pytest.raises(JointQeError, match=r"en.srt, line 3: this is not UTF-8.*with --source-encoding"):
        pairs_of(**given)
    with pytest.raises(JointQeError, match=r"de.srt, line 3: this is UTF-8.*--source-encoding"):
        pairs_of(**given, encoding="cp1252")


def test_a_source_that_the_translations_encoding_lacks_is_escaped_in_the_note(pair):
    given = pair(vtt((1, 2, "Да."), (4, 5, "Я.")), vtt((1, 2, "Schön.")).encode("cp1252"))
    copy = annotated(message_for=if_one_sided, encoding="cp1252", source_encoding="utf-8", **given).decode("cp1252")
    assert copy.startswith(vtt((1, 2, "Schön.")))
    assert "\\u042f." in copy


@pytest.mark.parametrize(
    "target",
    [
        "1\n00:00:01 --> 00:00:02\nJa.\n\n2\n00:00:04 --> 00:00:05\nNein.\n",
        f"1\n{timing(1, 2)}\nJa.\n2\n{timing(4, 5)}\nNein.",
        f"{timing(1, 2)}\nJa.\n\n{timing(4, 5)}\nNein.",
        srt((1, 2, "Ja."), (4, 5, "Nein.")).replace("\n", "\n\n"),
        srt((1, 2, "Ja."), (4, 5, "Nein.")).replace("\n2\n", "\n\ufeff2\n"),
        srt((4, 5, "Nein."), (1, 2, "Ja.")),
        srt((1, 2, "Ja."), (4, 5, "Nein.")).replace(",", ":"),
        srt((1, 2, "Ja."), (4, 5, "Nein.")).replace(",", ", ") + "\x1a",
        srt((1, 2, "Ja."), (4, 5, "Nein.")).replace("\n", "\r"),
        vtt((1, 2, "<ruby>Ja<rt>yah</rt></ruby>."), (4, 5, "Nein.")).replace("\n", "\r"),
        vtt((1, 2, "\nJa."), (4, 5, "Nein.\n\nNOTE one\n\nparagraph more")),
        vtt((1, 2, " \nJa<00:00:01.400><c>.</c>"), (4, 5, "<v Ann>Nein.")),
        f"WEBVTT\n\n1\n{timing(1, 2)}\nJa.\n \n2\n{timing(4, 5)}\nNein.\n\nNOTE a --> b\nmore\n",
    ],
)
def test_other_ways_to_write_the_same_cues(pair, target):
    assert pairs_of(**pair(srt((1, 2, "Yes."), (4, 5, "No.")), target)) == [("Yes.", "Ja."), ("No.", "Nein.")]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("1\n00:00:01,000 -- > 00:00:02,000\nJa.\n", "line 2: write times as"),
        (srt((1, 2, "Ja.")) + "\n2\n00：00：04，000 --> 00：00：05，000\nNein.\n", "line 6: write times as"),
        (vtt((1, 2, "a --> b")), "line 4: .*as --&gt;"),
        (srt((1, 2, "Ja."), (4, 5, "Nein.")).replace("4,000 -->", "4,000 ->"), "line 6: write times as"),
    ],
)
def test_a_fault_is_named_with_its_line(pair, target, message):
    with pytest.raises(JointQeError, match=message):
        pairs_of(**pair(srt((1, 2, "Yes.")), target))


def test_text_under_an_empty_line_is_read_with_a_warning(pair, caplog):
    assert pairs_of(**pair(srt((1, 2, "Oh yes.")), vtt((1, 2, "Oh\n\nja.")))) == [("Oh yes.", "Oh ja.")]
    assert "de.vtt: line 6: browsers do not show text that is in no cue" in caplog.text


def test_a_note_keeps_a_files_lone_carriage_returns(pair):
    source, target = srt((1, 2, "Yes."), (4, 5, "No.")), vtt((1, 2, "Ja."), (4, 5, "Nein."))
    expected = annotated(**pair(source, target)).replace(b"\n", b"\r")
    assert annotated(**pair(source, target.replace("\n", "\r"))) == annotated(**pair(source, expected)) == expected


def test_a_vtt_file_without_its_header_is_refused(tmp_path):
    (path := tmp_path / "de.vtt").write_text(srt((1, 2, "Ja.")))
    with pytest.raises(JointQeError, match="line 1: WebVTT begins with WEBVTT"):
        pairs_of(path=path, sources=str(path))


TEXTS = st.lists(st.sampled_from(["Ja", "ä.", "42", "\n- b", "<i>c</i>", "--&gt;", "{\\an8}", " NOTE"]), max_size=3)
MESSAGES = st.text("a->\n\r\0Ж", min_size=1, max_size=6)


@st.composite
def films(draw, write):
    """A source of five cues, and a translation that keeps the first and may drop, empty or add others."""
    starts = [0, *sorted(draw(st.sets(st.integers(1, 5))))]
    cues = [(2 * start, 2 * start + 1.5, "".join(draw(TEXTS)).lstrip("\n") if start else "Ja.") for start in starts]
    target = write(*cues) + draw(st.sampled_from(["", "\n", "\n\n"]))
    if write is vtt:
        target = target.replace("\n\n00", draw(st.sampled_from(["\n\n00", "\n\nname\n00", "\n\nNOTE mine\n\n00"])))
    target = target.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return write(*((2 * start, 2 * start + 1.5, "Yes") for start in range(5))), target, encoding


def copy_of(folder, suffix, source, content, encoding, message):
    (sources := folder / f"source.{suffix}").write_text(source)
    (path := folder / f"property.{suffix}").write_bytes(content)
    reading = {"sources": str(sources), "encoding": encoding, "source_encoding": "utf-8"}
    return annotated(path, lambda _: message, **reading), pairs_of(path=path, **reading)


@settings(max_examples=60)
@given(films(srt), MESSAGES)
def test_an_srt_copy_is_the_original(tmp_path_factory, film, message):
    source, target, encoding = film
    copy, pairs = copy_of(tmp_path_factory.getbasetemp(), "srt", source, target.encode(encoding), encoding, message)
    assert copy == target.encode(encoding)
    assert " ".join(src for src, _ in pairs).split() == ["Yes"] * 5


@settings(max_examples=60)
@given(films(vtt), MESSAGES)
def test_a_vtt_copy_is_the_original_with_notes_that_no_player_shows(tmp_path_factory, film, message):
    (source, target, encoding), folder = film, tmp_path_factory.getbasetemp()
    copy, pairs = copy_of(folder, "vtt", source, target.encode(encoding), encoding, message)
    text = copy.decode(encoding)
    restored, notes = OUR_NOTE.subn("", text)
    assert (restored.removeprefix(target).strip("\r\n"), notes) == ("", len(pairs))
    assert shown_by_a_player(text) == shown_by_a_player(target)
    before, after = ([cue.start for cue in pysubs2.SSAFile.from_string(own, "vtt")] for own in (target, text))
    assert before == after
    assert copy_of(folder, "vtt", source, copy, encoding, message) == (copy, pairs)


@pytest.mark.parametrize("copy", ["the red wire", "<i>The red wire.</i>"])
@pytest.mark.parametrize("times", [[(1, 2), (2, 3), (3, 4)], [(1, 2.6), (2.2, 3.1), (3.1, 4)]])
def test_a_cue_that_is_left_in_the_source_language_stands_alone(pair, copy, times):
    texts = ["Wenn du", copy, "klingelt es."]
    given = pair(srt(*SENTENCE), srt(*((*own, text) for own, text in zip(times, texts, strict=True))))
    assert pairs_of(**given) == [(src, mt) for (*_, src), mt in zip(SENTENCE, texts, strict=True)]


def test_a_reply_on_the_line_of_our_note_stays_and_ours_goes_beside_it(pair):
    source = vtt((1, 2, "Yes."), (4, 5, "No (never)."))
    once = annotated(**pair(source, vtt((1, 2, "Ja.")))).decode()
    answered = re.sub("(NOTE .*)", r"\1 Ann: fine", once)
    assert annotated(message_for=lambda _: None, **pair(source, answered)).decode() == answered
    twice = annotated(**pair(source, answered))
    assert (twice.count(b"NOTE"), twice.count(b"Ann: fine")) == (4, 2)
    assert annotated(**pair(source, twice)) == twice
