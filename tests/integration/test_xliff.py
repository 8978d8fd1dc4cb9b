"""XLIFF in and out: states, the tools' own fields, filtering and limits. lxml reads what we write."""

import gzip
from pathlib import Path

import pytest
from lxml import etree

from joint_qe import JointQeError
from joint_qe.documents.bilingual import xml

from xml_jobs import CASES, NOTE, annotated, everything, filtered, nothing, rows, saved, texts

SDL = "http://sdl.com/FileTypes/SdlXliff/1.0"
REVIEW = "needs-review-translation"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file_1(body, target="de"):
    return (
        f'<file original="a" datatype="x-a" source-language="en" target-language="{target}"><body>{body}</body></file>'
    )


def xliff_1(body, before="", name="a.xlf"):
    namespaces = f'xmlns:sdl="{SDL}" xmlns:mq="MQXliff" xmlns:m="http://www.memsource.com/mxlf/2.0"'
    root = f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {namespaces}>'
    return saved(name, f"{root}{before}{file_1(body)}</xliff>")


def unit_1(mt="BAD", unit="", target="", after="", name="1"):
    return f'<trans-unit id="{name}" {unit}><source>Text</source><target {target}>{mt}</target>{after}</trans-unit>'


def xliff_2(*files):
    root = '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de">'
    body = "".join(f'<file id="f{number}">{content}</file>' for number, content in enumerate(files))
    return saved("b.xlf", f"{root}{body}</xliff>")


def unit_2(mt="BAD", segment="", name="1", src="Text"):
    return f'<unit id="{name}"><segment {segment}><source>{src}</source><target>{mt}</target></segment></unit>'


def found(content, name):
    return etree.fromstring(content).findall(f".//{{*}}{name}")


def values(content, name, attribute):
    return [node.get(attribute) for node in found(content, name)]


def outline(node):
    name, children = etree.QName(node).localname, [child for child in node if child.get("id") or len(child)]
    return node.get("id") if name.endswith("unit") else {name: [outline(child) for child in children]}


@pytest.mark.parametrize("name", ["signed-off.xlf", "approved.xlf"])
def test_a_sign_off_is_noted_and_stays_unless_it_is_reopened(name):
    def doubts(mt):
        return "41" in mt or mt == "Gestern"

    for reopens, expected in ((False, ("yes", "signed-off")), (True, ("no", REVIEW))):
        first, second = found(annotated(CASES / name, doubts, reopens=reopens), "trans-unit")
        assert (first.get("approved"), first.find("{*}target").get("state")) == expected
        assert first.findtext("{*}note") == NOTE
        assert etree.tostring(second) == etree.tostring(found((CASES / name).read_bytes(), "trans-unit")[1])


@pytest.mark.parametrize(("reopens", "state"), [(False, "final"), (True, "translated")])
def test_the_clients_substate_stays(reopens, state):
    copy = annotated(CASES / "substate.xlf", everything, reopens=reopens)
    assert dict(found(copy, "segment")[0].attrib) == {"state": state, "subState": "acme:legal-approved"}
    assert found(copy, "note")[0].text == NOTE


@pytest.mark.parametrize(
    ("unit", "state", "mt", "by_default", "reopened"),
    [
        ("", None, "BAD", REVIEW, REVIEW),
        ("", "new", "BAD", REVIEW, REVIEW),
        ("", "translated", "BAD", REVIEW, REVIEW),
        ("", "translated", "", REVIEW, REVIEW),
        ("", "new", "", "new", "new"),
        ("", None, "", None, None),
        ("", "final", "BAD", "final", REVIEW),
        ("", "final", "good", "final", "final"),
        ("", "needs-l10n", "BAD", "needs-l10n", "needs-l10n"),
        ("", "x-legal", "BAD", "x-legal", "x-legal"),
        ('approved="yes"', None, "BAD", None, REVIEW),
        ('approved="yes"', "translated", "BAD", "translated", REVIEW),
        ('translate="no"', "final", "BAD", "final", "final"),
        ('m:locked="true"', "translated", "BAD", "translated", "translated"),
    ],
)
def test_which_states_change_in_1_2(unit, state, mt, by_default, reopened):
    path = xliff_1(unit_1(mt, unit, 'state-qualifier="x-q"' + f' state="{state}"' * bool(state)))
    for reopens, expected in ((False, by_default), (True, reopened)):
        (target,) = found(annotated(path, reopens=reopens), "target")
        assert (target.get("state"), target.get("state-qualifier")) == (expected, "x-q")


@pytest.mark.parametrize(
    ("segment", "by_default", "reopened"),
    [
        ("", ("initial", "joint-qe:review"), None),
        ('state="translated"', ("translated", "joint-qe:review"), None),
        ('state="translated" subState="a:b"', ("translated", "a:b"), None),
        ('state="reviewed"', ("reviewed", None), ("translated", "joint-qe:review")),
        ('state="final" subState="joint-qe:review"', ("final", None), ("translated", "joint-qe:review")),
    ],
)
def test_which_states_change_in_2(segment, by_default, reopened):
    for reopens, expected in ((False, by_default), (True, reopened or by_default)):
        (node,) = found(annotated(xliff_2(unit_2(segment=segment)), reopens=reopens), "segment")
        assert (node.get("state"), node.get("subState")) == expected


def test_an_empty_absent_or_copied_target_is_a_row_and_gets_its_note():
    copy = "Please contact our support team."
    assert [(row.id, row.mt) for row in rows(CASES / "multi.xlf")[2:5]] == [("3", ""), ("4", ""), ("5", copy)]
    units = found(annotated(CASES / "multi.xlf", lambda mt: mt in ("", copy)), "trans-unit")[2:5]
    assert [[(etree.QName(child).localname, child.get("state")) for child in unit] for unit in units] == [
        [("source", None), ("target", "needs-translation"), ("note", None)],
        [("source", None), ("note", None)],
        [("source", None), ("target", REVIEW), ("note", None)],
    ]


def test_a_2_x_segment_without_a_target_gets_its_note_and_stays_initial():
    copy = annotated(xliff_2('<unit id="1"><segment><source>Text</source></segment></unit>'))
    assert [(etree.QName(child).localname, dict(child.attrib)) for child in found(copy, "unit")[0]] == [
        ("notes", {}),
        ("segment", {}),
    ]


def test_trados_gets_its_own_comments_and_keeps_its_confirmations():
    copy = annotated(CASES / "trados.sdlxliff", lambda mt: "41" in mt)
    (definition,) = etree.fromstring(copy)[0].findall(f"{{{SDL}}}cmt-defs/{{{SDL}}}cmt-def")
    (comment,) = definition.findall(f"{{{SDL}}}Comments/{{{SDL}}}Comment")
    assert (comment.get("user"), comment.text) == ("joint-qe", NOTE)
    (mark,) = found(copy, "target/{*}mrk[@mid='1']/{*}mrk[@mtype='x-sdl-comment']")
    assert (mark.get(f"{{{SDL}}}cid"), mark.text) == (definition.get("id"), "Zahlen Sie binnen 41 Tagen.")
    assert (values(copy, "seg", "conf"), values(copy, "target", "state"), found(copy, "note")) == (
        ["ApprovedSignOff", "Translated"],
        [None],
        [],
    )
    reopened = annotated(CASES / "trados.sdlxliff", lambda mt: "41" in mt, reopens=True)
    assert values(reopened, "seg", "conf") == ["Draft", "Translated"]
    assert annotated(saved("a.sdlxliff", copy), nothing) == (CASES / "trados.sdlxliff").read_bytes()


def trados_unit(target, after=""):
    return (
        '<trans-unit id="u"><source>One. Two.</source><seg-source><mrk mtype="seg" mid="1_x0020_a">One.</mrk> '
        f'<mrk mtype="seg" mid="1_x0020_b">Two.</mrk></seg-source>{target}{after}<sdl:seg-defs>'
        '<sdl:seg id="1 a" conf="Translated" locked="true"/><sdl:seg id="1 b" conf="Translated"/></sdl:seg-defs>'
        "</trans-unit>"
    )


def trados_target(second):
    return (
        f'<target><mrk mtype="seg" mid="1_x0020_a">BAD</mrk> <mrk mtype="seg" mid="1_x0020_b">{second}</mrk></target>'
    )


@pytest.mark.parametrize(
    ("target", "side"),
    [(trados_target("BAD"), "target"), (trados_target(""), "target"), ("", "seg-source")],
)
def test_a_segment_that_trados_has_locked_is_left_alone(target, side):
    path = xliff_1(trados_unit(target))
    assert [row.id for row in rows(path)] == ["u/1_x0020_b"]
    copy = annotated(path, reopens=True)
    assert [mark.get("mid") for mark in found(copy, f"{side}/{{*}}mrk") if len(mark)] == ["1_x0020_b"]
    assert values(copy, "seg", "conf") == ["Translated", "Draft"]


def test_a_unit_that_is_read_whole_is_commented_in_a_segment_that_is_not_locked():
    copy = annotated(xliff_1(trados_unit(trados_target("Zwei.").replace("> <", ">outside<"))), reopens=True)
    assert [mark.get("mid") for mark in found(copy, "target/{*}mrk") if len(mark)] == ["1_x0020_b"]
    assert values(copy, "seg", "conf") == ["Translated", "Draft"]


def test_a_reply_to_our_comment_in_trados_outlives_it():
    once = annotated(xliff_1(trados_unit(trados_target("BAD"))))
    answered = saved("a.xlf", once.replace(b"</Comments>", b'<Comment user="Ann">It is right.</Comment></Comments>'))
    for doubts, users in ((nothing, [["Ann"]]), (everything, [["Ann"], ["joint-qe"]])):
        copy = annotated(answered, doubts)
        assert [[comment.get("user") for comment in each] for each in found(copy, "Comments")] == users
        identifiers = values(copy, "cmt-def", "id")
        assert len(set(identifiers)) == len(users)
        assert set(values(copy, "mrk[@mtype='x-sdl-comment']", f"{{{SDL}}}cid")) == set(identifiers)


def test_memoq_gets_its_own_comments_and_keeps_its_statuses():
    copy = annotated(CASES / "memoq.mqxliff", everything)
    comments = found(copy, "trans-unit/{MQXliff}comments/{MQXliff}comment")
    assert [(each.get("creatoruser"), each.text) for each in comments] == [("joint-qe", NOTE)] * 2
    assert len({each.get("id") for each in comments}) == 2
    assert values(copy, "trans-unit", "{MQXliff}status") == ["Proofread", "ManuallyConfirmed"]
    assert (values(copy, "target", "state"), found(copy, "note")) == ([None, None], [])
    assert annotated(saved("a.mqxliff", copy), nothing) == (CASES / "memoq.mqxliff").read_bytes()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('mq:status="Proofread" mq:segmentproofread="segmentproofread"', ["PartiallyEdited"]),
        ('approved="yes" mq:status="Reviewer1Confirmed"', ["no", "PartiallyEdited"]),
        ('mq:status="MachineTranslated"', ["MachineTranslated"]),
        ('mq:status="Proofread" mq:locked="locked"', ["Proofread", "locked"]),
        ('m:confirmed="2" m:locked="false"', ["0", "false"]),
    ],
)
def test_only_reopening_takes_back_a_tools_confirmation(before, after):
    path = xliff_1(unit_1(unit=before))
    assert f'<trans-unit id="1" {before}><source>Text</source><target >'.encode() in annotated(path)
    assert found(annotated(path, reopens=True), "trans-unit")[0].values() == ["1", *after]


def test_the_plain_notes_of_an_earlier_release_give_way_to_the_tools_comments():
    notes = '<note from="joint-qe">review, score 3</note><note from="Ann">mine</note>'
    copy = annotated(xliff_1(trados_unit(trados_target("BAD"), notes) + unit_1(unit='mq:status="Edited"', after=notes)))
    assert values(copy, "note", "from") == ["Ann", "Ann"]
    assert [each.text for each in found(copy, "Comment") + found(copy, "comment")] == [NOTE, NOTE]


@pytest.mark.parametrize("kind", ['"x-sdl-deleted"', '"x-sdl-feedback-deleted"', '"x-mq-tc" mq:tctype="del"'])
def test_a_tracked_deletion_is_not_read(kind):
    mt = f'<mrk mtype={kind}>alt <x id="1"/></mrk><mrk mtype="x-mq-tc" mq:tctype="ins">neu</mrk>'
    assert rows(xliff_1(unit_1(mt)))[0].mt == "neu"


def test_filter_leaves_a_2_x_file_the_group_that_its_schema_needs():
    assert outline(etree.fromstring(filtered(CASES / "only_unit.xlf", everything))) == {
        "xliff": [{"file": [{"group": []}]}]
    }
    copy = filtered(xliff_2(f'<group id="g">{unit_2()}</group>', unit_2()))
    assert outline(etree.fromstring(copy)) == {"xliff": [{"file": [{"group": []}]}]}


def test_filter_takes_out_the_groups_and_files_that_it_empties():
    nested = f'<group id="a"><group id="b">{unit_2()}</group></group><group id="c">{unit_2("gut", name="2")}</group>'
    assert outline(etree.fromstring(filtered(xliff_2(unit_2(), nested)))) == {"xliff": [{"file": [{"group": ["2"]}]}]}
    path = xliff_1(f"<group>{unit_1()}</group>{unit_1('gut', name='2')}", before=file_1(unit_1()))
    assert outline(etree.fromstring(filtered(path))) == {"xliff": [{"file": [{"body": ["2"]}]}]}
    assert [len(body) for body in found(filtered(path, everything), "body")] == [0]


def test_filter_leaves_no_reference_to_a_unit_that_is_gone():
    codes = '<pc id="p" subFlowsStart="2"><ph id="q" subFlows="2 3"/></pc>'
    copy = filtered(xliff_2(unit_2("gut", src=f"Text {codes}") + unit_2(name="2") + unit_2("gut", name="3")))
    assert values(copy, "pc", "subFlowsStart") + values(copy, "ph", "subFlows") == [None, "3"]


def test_filter_counts_the_good_segments_that_go_with_a_bad_one(caplog):
    second = "<segment><source>More</source><target>gut</target></segment></unit>"
    assert not found(filtered(xliff_2(unit_2().replace("</unit>", second))), "unit")
    assert "left out with the rejected segments of their units: 1 more" in caplog.text


def test_lang_chooses_among_a_files_languages(caplog):
    assert {row.lang for row in rows(CASES / "multi.xlf", lang="en-ar")} == {"en-ar"}
    assert "left alone: 9 in other languages" in caplog.text
    path = xliff_1(unit_1(), before=file_1(unit_1("BAD br"), "pt-BR") + file_1(unit_1("BAD pt"), "pt-PT"))
    assert [row.mt for row in rows(path, lang="en-pt_PT")] == ["BAD pt"]
    assert [row.mt for row in rows(path, lang="en-pt")] == ["BAD br", "BAD pt"]
    both = annotated(saved("b.xlf", annotated(path, lang="en-de")), lang="en-pt_BR")
    assert [len(found(etree.tostring(each), "note")) for each in found(both, "file")] == [1, 0, 1]


@pytest.mark.parametrize(
    ("name", "lang"), [("multi.xlf", "en-fr"), ("substate.xlf", "de-en"), ("zh.xlf", "en-zh_Hant")]
)
def test_a_lang_that_the_file_contradicts_is_refused(name, lang):
    with pytest.raises(JointQeError, match=rf"{name}, line \d: the file says .*--lang says {lang}"):
        rows(CASES / name, lang=lang)


def test_lang_names_the_side_that_a_file_does_not():
    path = saved("a.xlf", f'<xliff><file source-language="en"><body>{unit_1()}</body></file></xliff>')
    assert rows(path, lang="en-fr")[0].lang == "en-fr"
    with pytest.raises(JointQeError, match="--lang says de-fr"):
        rows(path, lang="de-fr")


@pytest.mark.parametrize(
    ("encoding", "flags"),
    [
        ("us-ascii", {}),
        ("iso-8859-1", {}),
        ("shift_jis", {"encoding": "shift_jis"}),
        ("utf-16-be", {"encoding": "utf-16"}),
    ],
)
def test_a_character_that_the_encoding_lacks_changes_no_text(encoding, flags):
    declared = "\ufeff" if "16" in encoding else f'<?xml version="1.0" encoding="{encoding}"?>'
    content = f"{declared}<xliff>{file_1(unit_1('BAD ä 中 😀'))}</xliff>".encode(encoding, "xmlcharrefreplace")
    copy = annotated(saved("a.xlf", content), **flags)
    assert copy[:20] == content[:20]
    assert [found(copy, name)[0].text for name in ("target", "note")] == ["BAD ä 中 😀", NOTE]


def test_too_many_tags_are_refused_while_reading():
    cut_off = gzip.decompress((CASES / "many-tags.xlf.gz").read_bytes())[:500_000]
    for path in (CASES / "many-tags.xlf.gz", saved("a.xlf", cut_off)):
        with pytest.raises(JointQeError, match=r"line 9: .* limit of 100,000 tags; split it"):
            rows(path)


@pytest.mark.parametrize("start", ["<trans-unit><source>", '<trans-unit id="', "<!--"])
def test_an_endless_unit_or_tag_is_refused_while_reading(start, monkeypatch):
    monkeypatch.setattr(xml, "LARGEST_UNIT", 1_000_000)
    with pytest.raises(JointQeError, match=r"line 2: .* limit of 1 MB"):
        rows(saved("a.xlf.gz", gzip.compress(f"<xliff>\n{start}{'a' * 2_000_000}".encode())))


def test_long_tags_and_comments_are_read_without_being_fed_to_expat():
    long = "ä&amp;\n" * 40_000
    hidden = f'<a b="{"c" * 70_000}">'
    body = unit_1(f'BAD <x id="1" m:a="{long}"/>', f"m:a='{long}' id2='2'") + f"<!--{long}--><?pi {long}?>"
    content = f"<xliff xmlns:m='m'>{file_1(body + unit_1(f'<![CDATA[{hidden}]]>', name='2'))}</xliff>"
    content = f'<?xml version="1.0" encoding="iso-8859-1"?>{content}'.encode("latin-1")
    assert b"&amp;" not in xml.abridged(content, is_utf_8=False)[0]
    first, second = xml.XmlFile("a", content).elements("trans-unit")
    assert (first.attributes, second.line) == ({"id": "1", "m:a": "ä& " * 40_000, "id2": "2"}, 160_001)
    assert texts(saved("a.xlf", content)) == [("1", "Text", 'BAD <x id="1"/>'), ("2", "Text", hidden)]
    copy = annotated("a.xlf")
    added = f'<note from="joint-qe">{xml.text_bytes(NOTE).decode()}</note>'
    assert copy.replace(added.encode(), b"").replace(f' state="{REVIEW}"'.encode(), b"") == content != copy


@pytest.mark.parametrize("fault", ['b="&x"', 'a="again"', "b"])
def test_a_long_tag_is_still_checked(fault):
    with pytest.raises(JointQeError, match="line 1: broken XML"):
        rows(xliff_1(unit_1(unit=f'a="{"a" * 70_000}" {fault}')))


def test_the_commands_reopen_only_on_request_and_filter_validly(cli, shipped):
    for flags, state in (([], "final"), (["--reopen"], "translated")):
        assert cli("score", "-i", CASES / "substate.xlf", "-o", "out.xlf", *flags)[0] == 0
        assert values(Path("out.xlf").read_bytes(), "segment", "state") == [state]
    assert cli("filter", "-i", CASES / "only_unit.xlf", "-o", "out.xlf", "--min-score", 0, "--drop-findings")[0] == 0
    assert outline(etree.parse("out.xlf").getroot()) == {"xliff": [{"file": [{"group": []}]}]}


@pytest.mark.parametrize(
    "make",
    [
        lambda: xliff_1(unit_1()),
        lambda: xliff_2(unit_2()),
        lambda: xliff_1(trados_unit(trados_target("BAD"))),
        lambda: xliff_1(unit_1(unit='mq:status="Edited"')),
    ],
)
def test_a_reply_inside_our_note_stays_and_ours_goes_beside_it(make):
    def notes(content):
        return [node for name in ("note", "Comment", "comment") for node in found(content, name)]

    ours, reply = xml.text_bytes(NOTE), f"{NOTE} Ann: fine"
    answered = saved("c.xlf", annotated(make()).replace(ours, ours + b" Ann: fine"))
    assert [node.text for node in notes(annotated(answered, nothing))] == [reply]
    twice = annotated(answered)
    assert sorted(node.text for node in notes(twice)) == [NOTE, reply]
    assert len(set(identifiers := values(twice, "comment", "id") + values(twice, "cmt-def", "id"))) == len(identifiers)
    assert annotated(saved("c.xlf", twice)) == twice


@pytest.mark.parametrize(
    "text",
    [
        "score 0.512",
        "review, score 71: number: 50 differs from the source's 5, 1,000",
        'segment 2: review, score 9: copy; tag: &lt;g id="1"> is missing from the translation; major: a (b) (73%)',
        "review, score 60: critical omission: not (51%); glossary: user account should be Konto",
        "review, score 60: language: the translation reads as French, not German",
        "review, score 60: inconsistent: #9 translates this source in another way",
    ],
)
@pytest.mark.parametrize("reply", ["", " ok", " -- Anna: wants 50", "; no", " sure (100%)", " but it should be Kto"])
def test_a_note_without_a_checksum_is_known_by_its_wording(text, reply):
    copy = annotated(xliff_1(unit_1(after=f'<note from="joint-qe">{text}{reply}</note>')), nothing)
    assert len(found(copy, "note")) == bool(reply)


def in_context(kind, text, purpose="information"):
    return f'<context-group purpose="{purpose}"><context context-type="{kind}">{text}</context></context-group>'


@pytest.mark.parametrize(
    ("make", "context"),
    [
        (lambda: xliff_1(unit_1(unit='resname="verb"')), "verb"),
        (
            lambda: xliff_1(f'<group resname="Menu">{unit_1(after=in_context("x-mmq-context", "a"))}</group>'),
            "Menu | a",
        ),
        (lambda: xliff_1(unit_1(after='<note from="meaning">verb</note><note from="Ann">Hm</note>')), "verb"),
        (lambda: xliff_1(unit_1(after=in_context("linenumber", 7) + in_context("x-path", "a", "location"))), None),
        (lambda: xliff_2(unit_2().replace("<unit ", '<unit name="verb" ')), "verb"),
        (lambda: xliff_2(unit_2().replace("<seg", '<notes><note category="meaning">verb</note></notes><seg')), "verb"),
    ],
)
def test_a_units_name_or_meaning_is_its_context_and_its_place_in_the_code_is_not(make, context):
    assert [row.context for row in rows(make())] == [context]
