"""What was done to an engine's text before it was split into subwords."""

from collections.abc import Callable
from functools import cache

from joint_qe.errors import JointQeError
from joint_qe.options import check_choice

Tokenize = Callable[[str], list[str]]


def _moses(lang: str, splits_hyphens: bool) -> Tokenize:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(lang)
    return lambda text: moses.tokenize(text, aggressive_dash_splits=splits_hyphens)


def _jieba(lang: str) -> Tokenize:
    import jieba

    jieba.setLogLevel("WARNING")
    return lambda text: " ".join(jieba.cut(text)).split()


def _indic(lang: str) -> Tokenize:
    from indicnlp.normalize.indic_normalize import IndicNormalizerFactory
    from indicnlp.tokenize.indic_tokenize import trivial_tokenize

    normalizer = IndicNormalizerFactory().get_normalizer(lang, remove_nuktas=False)
    return lambda text: trivial_tokenize(normalizer.normalize(text.strip()), lang)


PREPROCESSING: dict[str, Callable[[str], Tokenize]] = {
    "moses_hyphens": lambda lang: _moses(lang, splits_hyphens=True),
    "moses": lambda lang: _moses(lang, splits_hyphens=False),
    "jieba": _jieba,
    "indic": _indic,
    "none": lambda lang: str.split,
}
_PACKAGES = {"jieba": "jieba", "indic": "indic-nlp-library"}


@cache
def tokenizer(name: str, lang: str) -> Tokenize:
    try:
        return PREPROCESSING[name](lang)
    except ModuleNotFoundError:
        raise JointQeError(f"{name} preprocessing needs a package; run: pip install {_PACKAGES[name]}") from None


def by_language(value: str | None) -> dict[str, str]:
    """Read the option, such as `ne=indic,en=none`."""
    named = {}
    for item in value.split(",") if value else ():
        lang, is_named, name = (part.strip() for part in item.partition("="))
        if not is_named:
            raise JointQeError(f"preprocessing cannot be {item!r}; write LANGUAGE=NAME, such as zh=jieba")
        check_choice("preprocessing", name, PREPROCESSING)
        named[lang] = name
    return named
