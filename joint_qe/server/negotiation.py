"""Which of a route's media types a client prefers, by its Accept header (RFC 9110, section 12.5.1)."""

from collections.abc import Sequence


def preferred(accept: str, offers: Sequence[str]) -> str:
    """Of two with one weight, a type that is named beats a wildcard. The first offer is the default."""
    weights = dict(map(_weighted, accept.lower().split(",")))

    def rank(offer: str) -> tuple[float, int]:
        for vagueness, pattern in enumerate([offer, f"{offer.partition('/')[0]}/*", "*/*"]):
            if pattern in weights:
                return weights[pattern], -vagueness
        return 0.0, 0

    return max((offer for offer in offers if rank(offer)[0] > 0), key=rank, default=offers[0])


def _weighted(item: str) -> tuple[str, float]:
    pattern, *parameters = (part.strip() for part in item.split(";"))
    try:
        return pattern, next((float(each[2:]) for each in parameters if each.startswith("q=")), 1.0)
    except ValueError:
        return pattern, 0.0
