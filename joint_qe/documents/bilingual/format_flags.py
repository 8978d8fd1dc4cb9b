"""The placeholder syntax that flags such as `c-format` name. They are gettext's, with some of Weblate's."""

from functools import lru_cache

_SYNTAXES = {
    **dict.fromkeys(("perl", "awk", "lua", "tcl", "elisp"), "printf"),
    **dict.fromkeys(("qt", "qt-plural", "kde", "kde-kuit"), "qt"),
    **dict.fromkeys(("csharp", "c-sharp"), "dotnet-braces"),
    **dict.fromkeys(("icu", "icu-message"), "icu"),
    "angularjs": "double-braces",
    "c": "c",
    "go": "go-printf",
    "i18next": "i18next",
    "java": "java-message",
    "java-printf": "java-printf",
    "javascript": "javascript-printf",
    "laravel": "laravel",
    "objc": "apple-printf",
    "perl-brace": "braces",
    "php": "php-printf",
    "python": "python-printf",
    "python-brace": "python-braces",
    "ruby": "rails printf",
    "sh": "dollar",
}
"""With any other flag, the source shows its syntax."""
_RULED_OUT = {
    **{flag: "printf" for flag, name in _SYNTAXES.items() if name.endswith("printf") or name == "c"},
    **dict.fromkeys(("csharp", "java", "perl-brace", "python-brace"), "braces"),
    **{"qt": "qt", "kde": "qt", "sh": "dollar"},
}
"""The guess that a flag such as `no-c-format` forbids."""


@lru_cache(maxsize=256)
def syntax_of_flags(flags: str) -> str:
    words = flags.replace(",", " ").split()
    formats = [word.removeprefix("possible-").removesuffix("-format") for word in words if word.endswith("-format")]
    names = [_SYNTAXES[name] for name in formats if name in _SYNTAXES]
    names += [f"no-{_RULED_OUT[name[3:]]}" for name in formats if name.startswith("no-") and name[3:] in _RULED_OUT]
    return " ".join(dict.fromkeys(names))
