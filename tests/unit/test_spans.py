import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from joint_qe import ErrorSpan, Estimate, JointQeError
from joint_qe.decisions.policy import Policy
from joint_qe.documents.rows import parse_row
from joint_qe.evaluation.spans import span_metrics
from joint_qe.model.error_spans import error_spans
from joint_qe.outputs.means import SystemMeans
from joint_qe.text.spans import severities_of_words

SPANS = st.lists(
    st.builds(
        lambda start, width, severity: ErrorSpan(start, start + width, severity),
        st.integers(0, 20),
        st.integers(1, 6),
        st.sampled_from(["minor", "major", "critical"]),
    ),
    min_size=1,
    max_size=4,
)


def test_f1_gives_half_for_the_wrong_severity_and_pools_the_rows():
    rows = [
        ([ErrorSpan(0, 4, "critical"), ErrorSpan(6, 10, "minor")], [ErrorSpan(2, 8, "major")]),  # 2 + 2 / 2 of 8 and 6
        ([], [ErrorSpan(3, 3, "minor")]),  # no width: one character, missed
        ([ErrorSpan(0, 1, "minor")], [ErrorSpan(0, 1, "major"), ErrorSpan(0, 1, "minor")]),  # either is right
    ]
    assert span_metrics(rows) == {"f1": pytest.approx(8 / 17), "precision": 4 / 9, "recall": 4 / 8, "n": 3}
    assert span_metrics([([], [])]) == {"f1": None, "precision": None, "recall": None, "n": 1}


@given(SPANS, SPANS)
def test_f1_is_symmetric_and_whole_for_the_labels_themselves(ours, theirs):
    assert span_metrics([(ours, theirs)])["f1"] == span_metrics([(theirs, ours)])["f1"] <= 1
    assert span_metrics([(ours, ours)])["f1"] == 1


def test_a_word_takes_the_worst_error_that_touches_it():
    errors = [ErrorSpan(1, 5, "minor"), ErrorSpan(4, 7, "critical"), ErrorSpan(7, 8, "major")]
    assert severities_of_words(errors, [(0, 3), (4, 7), (8, 9)]) == [1, 3, 0]


def test_a_run_of_words_is_one_span_with_the_median_severity():
    odds = torch.tensor([[0.1, 0.4, 0.25, 0.25], [0.3, 0.3, 0.2, 0.2], [1, 0, 0, 0], [0.4, 0.1, 0.1, 0.4]])
    spans = error_spans("mt", "a b c d", [(0, 1), (2, 3), (4, 5), (6, 7)], [True, True, False, True], odds)
    assert [(span.text, span.severity) for span in spans] == [("a b", "major"), ("d", "critical")]
    assert [span.confidence for span in spans] == pytest.approx([0.9, 0.6])


@pytest.mark.parametrize(
    ("quality", "severity", "flags", "expected"),
    [
        (80, "minor", ["copy"], "accept"),
        (80 - 0.1, "minor", [], "review"),
        (99, "major", [], "review"),
        (99, "minor", ["truncated"], "review"),
    ],
)
def test_the_default_decision(quality, severity, flags, expected):
    estimate = Estimate(src="a", mt="b", score=quality, errors=[ErrorSpan(0, 1, severity, confidence=0.9)], flags=flags)
    assert Policy(80).decided(estimate).decision == expected


@pytest.mark.parametrize(("floor", "mean"), [(-10, "2.01"), (0, "2.70")])
def test_a_mean_counts_a_blank_under_every_real_score(floor, mean):
    """The real scores add up to 13.5, and 1.5 - 1.1 * 4.5 is -3.45."""
    means = SystemMeans()
    for score, flags in ((2, []), (4, []), (6, []), (floor, ["empty"]), (1.5, [])):
        means.add(Estimate(src="a", mt="", score=score, system="a", flags=flags))
    assert list(means.lines()) == [f"mean of 'a': {mean} over 5 segments"]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("0-3", "must be a list such as"),
        ([{"start": 0, "end": 5, "severity": "major"}], "from 0 to 5, and mt has 4 characters"),
        ([{"start": 0.5, "end": 2, "severity": "major"}], "whole numbers"),
        ([{"start": 0, "end": 2, "severity": "awful"}], "write minor, major, critical"),
    ],
)
def test_a_bad_span_label_is_refused(cell, message):
    with pytest.raises(JointQeError, match=message):
        parse_row({"src": "a", "mt": "Hund", "error_spans": cell}, labelled=True)


def test_a_cell_holds_spans_as_json_and_neutral_is_no_error():
    cell = '[{"start": 0, "end": 2, "severity": "Major"}, {"start": 2, "end": 4, "severity": "neutral"}]'
    labels = parse_row({"src": "a", "mt": "Hund", "error_spans": cell}, labelled=True).labels
    assert (labels.error_spans, labels.omission_spans) == ([ErrorSpan(0, 2, "major")], None)
