"""What the rules need to know of HTML's elements and attributes."""


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


VOID = _names("br hr img wbr")
"""They have no end tag. So have `input`, `link` and `source`, but apps give those names to paired tags of their own."""

BLOCKS = _names(
    "address article aside blockquote body br button caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 head header hr html img legend li main nav ol optgroup option p para pre "
    "section select summary table tbody td tfoot th thead title tr ul"
)
"""A reader sees a break at each end of them."""

NEVER_WORDS = _names(
    "a b bdi bdo big blockquote br dd div dl dt em hr html i img kbd li nobr ol p pre q qt s small span strong sub sup "
    "tbody td tfoot th thead tr tt u ul wbr"
)
"""Alone in angle brackets, these are tags. Others, such as `<title>` and `<source>`, are often words to fill in."""

EMPHASIS = _names("b code em i kbd q small strong tt u")

FOR_THE_SCRIPT = _names("bdi bdo wbr nobr ruby rb rp rt sup")
"""A translation may add them, for its direction, its line breaks, its readings or its ordinals."""

TRANSLATED_ATTRIBUTES = _names(
    "abbr alt aria-description aria-label aria-placeholder aria-roledescription aria-valuetext content data-content "
    "data-original-title data-title data-tooltip download example label placeholder summary title"
)
LOCAL_ATTRIBUTES = _names("dir hreflang lang xml:lang")
"""A translation may add, change or drop them."""
