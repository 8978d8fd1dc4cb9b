"""What each language does to a word, as far as a glossary needs to know.

A Snowball stemmer removes regular endings. It misses a stem that itself changes, as Finnish `vesi` does in `veden`, so
each language also lists those changes.
"""

from dataclasses import dataclass, replace

Change = tuple[str, str]
"""A pattern in a dictionary form, and its replacements with `|` between them. Each result may take an ending."""


@dataclass(frozen=True)
class Grammar:
    """
    Attributes:
        stemmer: Snowball's name for the language, or for its nearest relative.
        longest_ending: In letters.
        compounds: Whether a word may stand inside a longer one.
        prefixes: A pattern for what may be joined to a word's front.
        moves_accents: Whether inflection adds or removes accents. `changes` are then written without them.
        declines_names: Whether a foreign name may lose its last vowel to an ending.
        particles: The prefixes that a verb may leave at the end of its clause.
        plurals: Where nouns have no other form, a pattern for a singular, a space and its plural.
    """

    stemmer: str | None = None
    longest_ending: int = 4
    changes: tuple[Change, ...] = ()
    compounds: bool = False
    prefixes: str = ""
    moves_accents: bool = False
    declines_names: bool = False
    particles: tuple[str, ...] = ()
    plurals: str = ""


def _at_end(changes: str, before: str = "", after: str = "") -> tuple[Change, ...]:
    """`k>c|č` makes a last `k` into `c` or `č`. What `after` matches is dropped."""
    pairs = (change.split(">") for change in changes.split())
    return tuple((f"{before}(?:{old}){after}$", new) for old, new in pairs)


def _last_vowel(changes: str) -> tuple[Change, ...]:
    """`a>ä` changes the last vowel that consonants follow, and drops any after them."""
    pairs = (change.split(">") for change in changes.split())
    return tuple((f"{old}([^aeiouy]+)[aeiu]?$", r"\1|".join(new.split("|")) + r"\1") for old, new in pairs)


_ANY = 20
_LAST_VOWEL = _at_end("[aeiouyäöüõ]>")
_FLEETING_VOWEL = ((r"(?<=[^aeiou])[aeo]([^aeiou])$", r"\1"),)

_GERMANIC = Grammar(longest_ending=5, compounds=True)
_GERMAN = replace(
    _GERMANIC,
    stemmer="german",
    prefixes="ge",
    changes=(
        *_at_end("e|en|um|us|a|o|(?<=[lr])n> eln?>l"),
        *_at_end("stehen>stand nehmen>nimm|nomm|nahm ziehen>zog gehen>gang|ging bringen>brach"),
        (r"a(u?[^aeiou]+)(e[lnr]?)?$", r"ä\1"),
        (r"o([^aeiou]+)(e[lnr]?)?$", r"ö\1"),
        (r"(?<![ae])u([^aeiou]+)(e[lnr]?)?$", r"ü\1"),
        (r"e([^aeiou]+)en$", r"i\1|ie\1|o\1|a\1"),
        (r"ie([^aeiou]+)en$", r"o\1"),
        (r"ei([^aeiou]+)en$", r"ie\1"),
        (r"i(n[dgkn])en$", r"u\1|a\1"),
    ),
    particles=(
        *("ab", "an", "auf", "aus", "bei", "ein", "fest", "fort", "frei", "her", "herunter", "hin", "hinzu", "hoch"),
        *("mit", "nach", "um", "vor", "weg", "weiter", "wieder", "zu", "zurück", "zusammen"),
    ),
)
_DUTCH = replace(
    _GERMANIC,
    stemmer="dutch",
    prefixes="ge",
    moves_accents=True,
    changes=(
        *_at_end("e|en|um> heid>hed f>v s>z ven>f zen>s"),
        (r"([aeou])\1([^aeiou])$", r"\1\2"),
        (r"([aeou])\1f$", r"\1v"),
        (r"([aeou])\1s$", r"\1z"),
        (r"(?<![aeiou])([aeou])([^aeiou])en$", r"\1\1\2"),
        (r"([^aeiou])\1en$", r"\1"),
    ),
    particles=("aan", "af", "bij", "door", "in", "mee", "na", "om", "op", "over", "samen", "terug", "toe", "uit"),
)
_SCANDINAVIAN = replace(
    _GERMANIC,
    changes=(
        *_at_end("[ae]|um> ok>öck ot>ött"),
        (r"(.)\1?e([lnr])$", r"\1\2"),
        *_last_vowel("a>ä|æ|e o>ö|ø å>ä|æ|e"),
    ),
)
_ICELANDIC = replace(
    _GERMANIC,
    longest_ending=7,
    changes=(*_at_end("[aiu]|[ui]r|(?<=l)l|(?<=n)n>"), *_last_vowel("a>ö|e ö>a|e"), (r"[aiu]([lnr])\1?$", r"\1")),
)

_ROMANCE = Grammar(
    longest_ending=5, moves_accents=True, plurals=r"(.+) \1(e?s|x)|(.+)(a \3e|ao \3[ao]e|i?l \3e?[iu]|m \3n|z \3ce)[sx]"
)
_IBERIAN_VERBS = (
    *_at_end("[aeo]|[aei]r(se)?> car>qu zar>c"),
    (r"e([^aeiou]+)[aei]r$", r"ie\1|i\1"),
    (r"o([^aeiou]+)[aei]r$", r"ue\1"),
)
_PORTUGUESE = replace(_ROMANCE, stemmer="portuguese", changes=_IBERIAN_VERBS + _at_end("ao>oe|ae m>ns l>is il>eis|is"))
_ROMANIAN = Grammar(
    "romanian",
    longest_ending=6,
    moves_accents=True,
    changes=(*_LAST_VOWEL, *_at_end("d>z sc>st"), *_last_vowel("a>e ea>e oa>o o>oa e>ea")),
)

_SLAVIC = Grammar(
    moves_accents=True,
    declines_names=True,
    prefixes="nej|naj",
    changes=(
        *_LAST_VOWEL,
        *_FLEETING_VOWEL,
        *_at_end("[aeiy][tc]i?|ovat|ovati|owac|um|us|iel>"),
        *_at_end("k>c g>z|dz h>z|s ch>s|sz t>c ł>l st>sc", after="[aeo]?"),
        (r"ie([^aeiou])$", r"\1"),
        (r"(?<=[^aeiou])([^aeiou])[aeo]$", r"e\1|ie\1|a\1|o\1"),
        *_last_vowel("u>o a>e e>ie"),
        *_at_end("iat>iec iast>iesc iał>iel", after="[ao]?"),
    ),
)
_CYRILLIC = Grammar(
    "russian",
    longest_ending=5,
    changes=(
        *_at_end("[аеиійоуыьэюяєїў]|[иыіо][йяе]|[аеиіяыу](ть|ти|ць)(ся|цца)?|[оеу]ват[ьи]>"),
        *_at_end("к>ц|ч г>з|ж х>с|ш", after="[ао]?"),
        (r"[аеоъя]([бвгджзклмнпрстхцчш])ь?$", r"\1|ь\1|й\1"),
        (r"[ьй]?([клнрц])[аеоя]$", r"е\1|о\1|а\1"),
        (r"[ія]([^аеиіоуя]+)ь?$", r"о\1|е\1"),
        (r"[ое]([^аеиіоуя]+)[аое]$", r"і\1"),
    ),
)
_BALTIC = Grammar(
    longest_ending=5,
    moves_accents=True,
    declines_names=True,
    prefixes="ne",
    changes=(*_at_end("i?[aeiouy]?s|[aei]|[aeiy]ti?|uo>"), *_at_end("t>c|s d>dz|z", after="(is|ys|e)")),
)

_FINNISH = Grammar(
    "finnish",
    longest_ending=10,
    compounds=True,
    changes=(
        *_at_end("[aeiouyäö]|[aä][aä]|[dt][aä]|(?<=[lnr])[lnr][aä]|(?<=[aeiouyäö])s> nen>s in>im|tim"),
        *_at_end("si>de|te|tt|ne|re ton>ttom tön>ttöm de>te din>tim nne>nte"),
        *_at_end("kk>k pp>p tt>t nk>ng mp>mm lt>ll nt>nn rt>rr (?<![st])t>d (?<!p)p>v", after="[aeiouyäö]{1,2}"),
        (r"(?<![kst])k([aeiouyäö])[aä]?$", r"\1|v\1|je"),
        *_at_end("[aeiouyäö]{1,2}t> d[aeiouyäö]t>t kset>s ika>ja|jo"),
    ),
)
_ESTONIAN = Grammar(
    "estonian",
    longest_ending=8,
    compounds=True,
    changes=(
        *_at_end("[aeiu]d?|ma|da|(?<=[aeiu])s> ne>s si>e|tt"),
        *_at_end(
            "kk>k pp>p tt>t k>g p>b t>d b>v nd>nn ld>ll rd>rr mb>mm (?<=[hs])[kt]|(?<=[lr])g> d>t g>k", after="[aeiu]?"
        ),
        *_FLEETING_VOWEL,
    ),
)
_HUNGARIAN = Grammar(
    "hungarian",
    longest_ending=9,
    compounds=True,
    moves_accents=True,
    changes=(*_at_end("[aeo]|ik|ni|[aeo]?k> sz>ssz ny>nny gy>ggy"), *_FLEETING_VOWEL),
)
_TURKIC = Grammar(
    longest_ending=12,
    changes=(
        *_at_end("m[ae]k|m[ae]|moq|у|l[ae]ri?|s[iuü]> k>ğ|g|y p>b t>d ç>c q>ğ|g қ>ғ к>г п>б"),
        (r"[iuü]([lmnrtz])$", r"\1"),
    ),
)

_VOWEL_SIGN = _at_end(r"\p{M}+>")
_INDIC = Grammar(longest_ending=7, moves_accents=True, changes=_VOWEL_SIGN + _at_end("ना|नु|णे|نا|[اہهیيېے]>"))
_DRAVIDIAN = Grammar(
    longest_ending=14, compounds=True, changes=(*_VOWEL_SIGN, *_at_end("கள்|ம்|ல்|ன்|లు|ము|ಗಳು|കൾ|[ൻർൽൾ]|ുക>"))
)
_ARABIC = Grammar(
    "arabic",
    moves_accents=True,
    prefixes="[وف]?[بكلس]?(ال|ل|[يتنا])?",
    changes=(("^ال", ""), ("^(?:ال)?(.+)[ةىء]$", r"\1")),
)
_HEBREW = Grammar(
    moves_accents=True,
    prefixes="ו?(ש|כש)?[בכלמ]?ה?",
    changes=(("^ה", ""), *_at_end("[הת]|ות|ימ>")),
)
_MALAY = Grammar(
    "indonesian",
    longest_ending=6,
    prefixes="di|ke|se|[bpt]er?|[mp]e(m|n|ng)?",
    changes=(("^k", "meng|peng"), ("^p", "mem|pem"), ("^s", "meny|peny"), ("^t", "men|pen")),
)
_SWAHILI = Grammar(prefixes=r"\w{1,9}", changes=(("^(?:m[aiw]?|[kv]i|wa|ku|u)(?=...)", ""), ("^(?:ku)?(.+)a$", r"\1")))

UNKNOWN = Grammar(longest_ending=_ANY, compounds=True, changes=((r"(?<=.{4}).$", ""), (r"(?<=.{6})..$", "")))
"""For a language that is not named, or not listed."""

_BY_LANGUAGES = {
    "en": Grammar(
        "english", changes=_at_end("[ey]> fe?>ves man>men (?<=..)is>es [ei]x>ices child>children person>people")
    ),
    "de": _GERMAN,
    "nl af": _DUTCH,
    "sv": replace(_SCANDINAVIAN, stemmer="swedish"),
    "da": replace(_SCANDINAVIAN, stemmer="danish"),
    "no nb nn": replace(_SCANDINAVIAN, stemmer="norwegian"),
    "is": _ICELANDIC,
    "fr": replace(_ROMANCE, stemmer="french", changes=_at_end("e|[ei]r|re> ai?l>au f>v x>s")),
    "es": replace(_ROMANCE, stemmer="spanish", changes=(*_IBERIAN_VERBS, *_at_end("z>ce"))),
    "ca": replace(_ROMANCE, stemmer="catalan", changes=(*_IBERIAN_VERBS, *_at_end("ca>que jar?>g t>d u>v re>"))),
    "pt gl": _PORTUGUESE,
    "it": replace(
        _ROMANCE,
        stemmer="italian",
        plurals=r"(.+)(i?[oe] \1h?i|i?a \1h?[ei])",
        changes=_at_end("[aeio]|io|[aei]r(e|si)>"),
    ),
    "ro": _ROMANIAN,
    "el": Grammar("greek", 5, _at_end("[αεηιουω]{1,2}[σν]?|ομαι>"), moves_accents=True),
    "pl": replace(_SLAVIC, stemmer="polish"),
    "cs sk": replace(_SLAVIC, stemmer="czech", prefixes="ne|nej|naj"),
    "hr bs sl": replace(_SLAVIC, stemmer="serbian"),
    "sr": replace(_SLAVIC, stemmer="serbian", changes=_SLAVIC.changes + _CYRILLIC.changes),
    "ru uk be bg mk": replace(_CYRILLIC, declines_names=True),
    "lt": replace(_BALTIC, stemmer="lithuanian"),
    "lv": _BALTIC,
    "fi": _FINNISH,
    "et": _ESTONIAN,
    "hu": _HUNGARIAN,
    "tr az": replace(_TURKIC, stemmer="turkish"),
    "kk ky uz": _TURKIC,
    "eu": Grammar("basque", 10, _at_end("a|ak|tu|du>")),
    "hy": replace(UNKNOWN, stemmer="armenian"),
    "ga": replace(UNKNOWN, stemmer="irish"),
    "hi mr": replace(_INDIC, stemmer="hindi"),
    "ne": replace(_INDIC, stemmer="nepali"),
    "as bn gu or pa si ur ps": _INDIC,
    "ta": replace(_DRAVIDIAN, stemmer="tamil"),
    "kn ml te": _DRAVIDIAN,
    "fa": Grammar("persian", 6, _at_end("ه|[دت]ن>"), prefixes="ن?می|[بن]"),
    "ar": _ARABIC,
    "he": _HEBREW,
    "id ms": _MALAY,
    "sw": _SWAHILI,
    "ja": Grammar(changes=_at_end(r"する|します|[うくぐすつぬぶむるいなだ]>", before="(?<=.)")),
    "ko": Grammar(changes=_at_end("[하되][다기]|다>", before="(?<=.)")),
    "my": Grammar(changes=_at_end("များ|ရန်|ခြင်း|ပါ|သည်>", before="(?<=.)")),
    "vi zh th lo km": Grammar(longest_ending=0),
}
GRAMMARS = {language: grammar for languages, grammar in _BY_LANGUAGES.items() for language in languages.split()}
