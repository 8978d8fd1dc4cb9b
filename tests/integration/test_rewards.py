"""`Scorer.rerank`, the reward for TRL, and its recipe."""

import pickle
import runpy
import sys

import pytest
import safetensors.torch

from joint_qe import Estimate, JointQeError, Reward, Scorer
from joint_qe.store.manifest import ScoringDefaults

import tiny
from commands import ROOT

SRC, GOOD, POOR = "The shop is closed today.", "Der Laden ist heute geschlossen.", "Das Geschäft ist morgen offen."
WITH_AN_OFFER = f"{GOOD} Sag Bescheid, wenn du mehr brauchst."


class Credulous:
    """A model that gives 90 to all but the texts that it is told of, so that no fault can be left to its score."""

    defaults, batch_subwords = ScoringDefaults(accept_from=80), None

    def __init__(self, scores):
        self.scores, self.settings = scores, {}

    def length(self, row):
        return 1

    def __call__(self, rows):
        from joint_qe.model.decoder import _text_flags

        return [
            Estimate(id=s.id, src=s.src, mt=s.mt, score=self.scores.get(s.mt, 90.0), flags=sorted(_text_flags(row)))
            for row in rows
            for s in [row.segment]
        ]


def credulous(**scores):
    return Scorer(Credulous({POOR: 2.0, WITH_AN_OFFER: 80.0, "": 0.0} | scores))


@pytest.mark.parametrize(
    ("src", "other", "chosen"),
    [
        ("Berlin", "Bärlin", "Berlin"),
        ("New York", "Neu York", "New York"),
        ("Google Drive", "Google Fahrt", "Google Drive"),
        ("Currency", "Währung", "Währung"),
        ("Inventory Adjustment", "Bestandsanpassung", "Bestandsanpassung"),
        ("Speichern", "Save", "Save"),
        (SRC, GOOD, GOOD),
    ],
)
def test_a_copied_name_may_win_and_other_copies_lose(src, other, chosen):
    (choice,) = credulous(**{other: 83.0}).rerank([(src, [other, src])])
    assert (choice.mt, choice.tied, [each.id for each in choice.candidates]) == (chosen, 1, [0, 1])


def test_a_copy_loses_if_the_model_doubts_it_or_likes_a_translation_nearly_as_well():
    assert credulous(München=87.0).rerank([("Munich", ["Munich", "München"])])[0].best == 1
    assert credulous(Berlin=70.0, Bärlin=10.0).rerank([("Berlin", ["Berlin", "Bärlin"])])[0].best == 1


def test_rerank_chooses_as_the_command_does(cli, shipped, tmp_path):
    rows = [(row["src"], [row["mt"], "", row["pe"], row["src"]]) for row in tiny.labelled_rows(12)]
    table = [{"id": key, "src": src, "mt": mt} for key, (src, own) in enumerate(rows) for mt in own]
    chosen = cli("rerank", "-i", tiny.write_jsonl(tmp_path / "in.jsonl", table), "--group-by", "id")[1].splitlines()
    scorer = Scorer.load()
    assert [choice.mt for choice in scorer.rerank(rows)] == chosen != [own[0] for _, own in rows]
    as_dicts = ({"src": src, "candidates": [{"mt": mt} for mt in own], "lang": "en-de"} for src, own in rows)
    assert [choice.mt for choice in scorer.rerank(as_dicts)] == chosen


@pytest.mark.parametrize(("row", "fault"), [(("a", "b"), "give a list"), (("a", []), "at least one"), ("ab", "a dict")])
def test_rerank_names_a_bad_row(row, fault):
    with pytest.raises(JointQeError, match=f"item 1.*{fault}"):
        credulous().rerank([("a", ["b"]), row])


@pytest.mark.parametrize(
    "output",
    [
        "",
        "...",
        SRC,
        f'"{SRC.upper()}"',
        "The shop is not open today.",
        "Le magasin est fermé aujourd'hui.",
        "Магазин закрыт.",
        f"{GOOD} {GOOD}",
        f"Gerne!\n{GOOD}",
        f"Übersetzung: {GOOD}",
        WITH_AN_OFFER,
        f"{GOOD} (förmlich)",
        f"{GOOD[:-1]} and tell me if you need more",
        f"<think>{GOOD}",
        "ja " * 50_000,
    ],
    ids=lambda output: output[:40],
)
def test_a_fault_earns_less_than_a_poor_translation(output):
    reward = Reward(credulous(), lang="en-de")
    good, poor, faulty = reward(prompts=["?"] * 3, completions=[GOOD, POOR, output], src=[SRC] * 3)
    assert (good, poor) == (0.9, 0.02)
    assert -1 <= faulty < 0


@pytest.mark.parametrize(
    ("lang", "src", "mt", "expected"),
    [
        ("en-de", "Berlin", "Berlin", 0.9),
        ("en-de", "Status", "Status", 0.9),
        ("en-ja", "Currency", "Currency", -0.1),
        ("de-en", "Speichern", "Speichern", -0.1),
        ("de-en", "Angela Merkel", "Angela Merkel", 0.9),
        ("en-de", "Save", "Speichern Speichern", -0.1),
        ("en-de", 'He said "no".', "Er sagte: „Nein“.", 0.9),
        ("en-de", "One does what one can.", "Man macht, was man will, was man kann.", 0.9),
        ("en-ja", "New order", "新規注文", 0.9),
        ("en-de", "Yes", "Ja", 0.9),
        ("en-de", "Yes", "Oui", -0.1),
        ("en-de", "Good morning", "Good day", -0.1),
        ("en-de", "No, no, no!", "Nein, nein, nein!", 0.9),
        ("en-de", "Note: it is closed.\nCome later.", "Hinweis: Es ist geschlossen.\nKomm später.", 0.9),
        ("en-de", "It is shut, so come later.", "Es ist zu. Komm also später.", 0.9),
    ],
)
def test_what_only_looks_like_a_fault_is_told_from_one(lang, src, mt, expected):
    halves = dict.fromkeys(["Es ist zu.", "Komm also später."], 60.0)
    assert Reward(credulous(**halves))(completions=[mt], src=[src], lang=[lang]) == [pytest.approx(expected)]


def test_every_shape_of_a_completion_earns_the_same():
    said = {"role": "assistant", "content": GOOD}
    completions = [
        f" {GOOD}\n",
        f"<think>A shop.\nToday.</think>\n\n{GOOD}",
        [said],
        [said | {"content": [{"type": "text", "text": GOOD}]}],
        [said | {"content": None}, {"role": "tool", "content": POOR}, said],
    ]
    reward = pickle.loads(pickle.dumps(Reward(credulous(), lang="en-de", source="english")))
    assert reward(completions=completions, english=[SRC] * 5, trainer_state=None) == [0.9] * 5


def test_a_reward_names_what_it_lacks():
    with pytest.raises(JointQeError, match="no column 'src'"):
        Reward(credulous(), lang="en-de")(completions=[GOOD], source=[SRC])
    with pytest.raises(JointQeError, match="target language"):
        Reward(credulous())(completions=[GOOD], src=[SRC])
    with pytest.raises(JointQeError, match="from 0 to 100"):
        Reward(Scorer.untrained(logged=True))


def test_the_recipe_trains_under_trl(shipped, nmt, tmp_path, monkeypatch, capsys):
    (tmp_path / "sources").write_text("".join(f"{src}\n" for src, _ in tiny.parallel(4)))
    words = [nmt("llama"), tmp_path / "sources", tmp_path / "out", "--lang", "en-de", "--steps", 2, "--max-tokens", 6]
    monkeypatch.setattr(sys, "argv", ["trl_grpo.py", *map(str, words)])
    runpy.run_path(str(ROOT / "recipes/trl_grpo.py"), run_name="__main__")
    assert "rewards/joint_qe/mean" in capsys.readouterr().out
    before, after = (safetensors.torch.load_file(at / "model.safetensors") for at in (nmt("llama"), tmp_path / "out"))
    assert any((before[name] != after[name]).any() for name in before)
