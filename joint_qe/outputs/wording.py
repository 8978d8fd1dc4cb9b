"""What each flag and figure means, for a reader who has only the output."""

FLAG_MEANINGS = {
    "truncated": "too long for a model, so only the beginning was scored; split into sentences",
    "unknown_tokens": "text outside the NMT vocabulary; check the languages",
    "empty": "an empty source or translation",
    "copy": "the translation is its source",
    "loop": "the translation repeats itself over and over",
}

FIGURE_MEANINGS = {
    "score": "A model's estimate of the translation's quality. Higher is better. It ranks segments, and has no unit.",
    "score, 0 to 100": "A model's estimate of the translation's quality. Higher is better.",
    "HTER": "The share of the words that an editor would change. Lower is better.",
    "DA": "A rating of the translation by people (direct assessment). Higher is better.",
    "calibrated": "The score on the scale of this team's own labels, with the range in which the label probably lies.",
    "accept, review": "Whether a person should check the segment. An accepted segment can still be wrong.",
    "minor, major, critical": "How serious an error is likely to be, with the chance that there is an error at all.",
}
