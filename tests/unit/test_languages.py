import pytest

from joint_qe import JointQeError
from joint_qe.language_pairs import split_pair
from joint_qe.text.languages import match_language, may_cover

NLLB = """als_Latn arb_Arab arb_Latn ary_Arab eng_Latn ind_Latn lvs_Latn nno_Latn nob_Latn npi_Deva pbt_Arab pes_Arab
    prs_Arab ron_Latn swh_Latn tgl_Latn yue_Hant zho_Hans zho_Hant zsm_Latn""".split()  # noqa: SIM905
MARIAN = ["ara", "arb", "cmn", "cmn_Hans", "cmn_Hant", "deu", "ind", "lav", "sqi"]
MBART = ["en_XX", "ro_RO", "zh_CN"]


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        (NLLB, "ar:arb_Arab fa:pes_Arab lv:lvs_Latn ms:zsm_Latn nb:nob_Latn ne:npi_Deva ps:pbt_Arab ro:ron_Latn"),
        (NLLB, "sq:als_Latn sw:swh_Latn tl:tgl_Latn zh:zho_Hans zh_TW:zho_Hant ron:ron_Latn ary_Arab:ary_Arab"),
        (MARIAN, "ar:arb de:deu lv:lav sq:sqi zh:cmn_Hans zh_Hant:cmn_Hant"),
        (MBART, "en:en_XX ro:ro_RO ron:ro_RO zh:zh_CN"),
        (["in", "ind", "mol", "ron", "zh"], "id:ind ro:ron zh-TW:zh"),
    ],
)
def test_a_tag_finds_the_models_own_code(codes, expected):
    pairs = dict(pair.split(":") for pair in expected.split())
    assert {lang: match_language(lang, codes) for lang in pairs} == pairs


@pytest.mark.parametrize(("lang", "codes"), [("srp_Latn", ["srp_Cyrl"]), ("zh_TW", MBART), ("ro-Cyrl", NLLB)])
def test_another_script_is_never_taken_in_its_place(lang, codes):
    assert match_language(lang, codes) is None


@pytest.mark.parametrize("lang", ["ms", "fr", "xx", "german", "und", "1"])
def test_another_language_is_never_taken_in_its_place(lang):
    assert match_language(lang, [*MARIAN, "eng"]) is None


@pytest.mark.parametrize(
    "sides",
    [
        "ro en",
        "src tgt",
        "en pt-BR",
        "pt-BR en",
        "en pt-br",
        "EN PT-BR",
        "en_US pt-br",
        "de-CH fr",
        "en fr-CA",
        "zh-Hant-TW en-GB",
        "eng deu-AT",
    ],
)
def test_a_pair_is_split_between_its_two_tags(sides):
    assert split_pair("-".join(sides.split())) == tuple(sides.split())


@pytest.mark.parametrize(
    ("lang", "message"),
    [("en-fr-ca", "write en-fr_ca or en_fr-ca"), *((lang, "not a language pair") for lang in ("en", "en-", "a-b-c"))],
)
def test_a_pair_that_cannot_be_split_in_one_way_is_refused(lang, message):
    with pytest.raises(JointQeError, match=message):
        split_pair(lang)


def test_a_models_language_is_checked_unless_it_names_a_group():
    def covers(cases):
        return {may_cover(*case.split(":")) for case in cases.split()}

    assert covers("eng:en deu:de-AT por:PT_br nor:nb hbs:hr zho:yue gem:de mul:ja ROMANCE:fr de+nl:nl") == {True}
    assert covers("eng:de deu:en-GB en:de en:deu id:ms") == {False}
