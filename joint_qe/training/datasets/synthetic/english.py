"""The English words that the edits look for. A lexicon carries them into the other languages."""

from itertools import permutations


def _alternatives(groups: str) -> dict[str, list[str]]:
    """Groups stand between commas. Each word may be replaced by any other of its group."""
    table: dict[str, list[str]] = {}
    for group in groups.split(","):
        for word, other in permutations(group.split(), 2):
            table.setdefault(word, []).append(other)
    return table


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


OPPOSITES = _alternatives(
    """good bad, better worse, best worst, big small, large small, bigger smaller, biggest smallest, high low,
    higher lower, highest lowest, long short, longer shorter, old new, old young, older younger, early late,
    earlier later, first last, last next, before after, more less, more fewer, most least, many few, always never,
    often rarely, all some, open closed, opened closed, opening closing, open close, up down, above below,
    over under, inside outside, with without, north south, east west, northern southern, eastern western,
    left right, right wrong, true false, yes no, win lose, won lost, winning losing, wins loses, victory defeat,
    success failure, start stop, started stopped, begin end, began ended, start end, increase decrease,
    increased decreased, increase reduce, increased reduced, rise fall, rose fell, rising falling, buy sell,
    bought sold, give take, gave took, send receive, sent received, come go, came went, arrive leave, arrived left,
    accept reject, accepted rejected, allow forbid, allowed banned, support oppose, supported opposed,
    supporters opponents, agree refuse, agreed refused, admitted denied, confirmed denied, love hate, loved hated,
    like hate, happy sad, easy difficult, easy hard, strong weak, rich poor, safe dangerous, legal illegal,
    possible impossible, likely unlikely, able unable, same different, similar different, public private,
    local foreign, national international, positive negative, major minor, full empty, hot cold, heavy light,
    fast slow, quickly slowly, cheap expensive, alive dead, life death, died survived, killed saved, war peace,
    friend enemy, friends enemies, guilty innocent, arrested released, found lost, remember forget, add remove,
    added removed, include exclude, including excluding, top bottom, front back, past future, former current,
    day night, morning evening, summer winter, today tomorrow yesterday, man woman, men women, boy girl, boys girls,
    male female, father mother, son daughter, husband wife, brother sister, king queen, children adults,
    black white, question answer, asked answered, maximum minimum, majority minority, everyone nobody,
    everything nothing, together separately, here there"""
)
PRONOUNS = _alternatives("he she, he they, she they, we they you, his her their our your my, him them us me")
NUMBERS = _alternatives(
    """two three four five six seven eight nine ten twelve twenty, second third fourth fifth,
    hundreds thousands millions, thousand million billion, minutes hours days weeks months years, day week month year,
    Monday Tuesday Wednesday Thursday Friday Saturday Sunday,
    January February April June July August September October November December"""
)
AUXILIARIES = _words("is are was were will would should could must has had did does")
NEGATIONS = _words("not never")
DETERMINERS = _words("the a an his her their its our this")
FUNCTION_WORDS = AUXILIARIES | _words(
    """about after also among because been before being between during from have into just only other over said
    since some such than that their them then there these they this those through until upon very what when where
    which while whom whose with your"""
)


def is_content(word: str) -> bool:
    return len(word) > 3 and word.isalpha() and word.islower() and word not in FUNCTION_WORDS


def is_name(word: str) -> bool:
    """Of a word that does not begin its sentence."""
    return len(word) > 2 and word.isalpha() and word.istitle() and word not in NUMBERS and word != "The"


# The minimal pairs have lists of their own, since a change to those above would change the released models' rows.
SAME_SORT = {
    "number": _alternatives(
        """two three four five six seven eight nine ten, ten eleven twelve fifteen twenty,
        twenty thirty forty fifty, fourth fifth sixth seventh,
        hundred thousand million billion, hundreds thousands millions"""
    ),
    "colour": _alternatives("red green blue yellow black white brown purple pink gray"),
    "unit": _alternatives(
        """seconds minutes hours, hours days weeks, days weeks months years, minute hour, day week month year,
        meters kilometers miles centimeters inches, grams kilograms liters tons, bytes kilobytes megabytes gigabytes,
        KB MB GB, km cm mm kg"""
    ),
    "currency": _alternatives("dollars euros yen rupees francs pesos cents, dollar euro rupee franc"),
}
INTERFACE_OPPOSITES = _alternatives(
    """on off, enable disable, enabled disabled, show hide, shown hidden, visible hidden, lock unlock, locked unlocked,
    block unblock, blocked unblocked, connect disconnect, connected disconnected, mute unmute, allow deny, allow block,
    allowed blocked, add delete, added deleted, save delete, saved deleted, import export, imported exported,
    incoming outgoing, install uninstall, upload download, next previous, pause resume, expand collapse, read write,
    available unavailable, valid invalid, correct incorrect, active inactive, activate deactivate, internal external,
    automatic manual, automatically manually, online offline, input output, newest oldest, successful unsuccessful"""
)
TOO_MANY_SENSES = _words(
    """like right left light up down over back on off here there all some no well just still go come
    enter exit stay change"""
)
"""Put into a sentence, their opposites would more often break its grammar than turn its meaning."""
NEAR_SYNONYMS = _alternatives(
    """delete remove clear erase discard, deleted removed cleared erased, select choose pick, show display view see,
    edit change modify update, enter type, tap touch press click, phone device tablet, settings options preferences,
    info information details, error problem issue failure failed, app application, picture photo image, new create add,
    pictures photos images, stop end cancel quit exit close dismiss finish, done ok finished complete completed yes,
    can't couldn't cannot unable failed, off disabled, on enabled active, wrong incorrect invalid, sound audio,
    start begin launch open, search find, call dial, message sms text, allow enable, big large great huge, very really,
    good great nice fine perfect, want need like, say tell speak talk, said told, people persons, begin start"""
)
MINOR_WORDS = (
    FUNCTION_WORDS
    | DETERMINERS
    | _words("am and any as at be by can do for i if in it may me my now of or please so to we you")
)
"""Two strings that differ only in these may have the same translation."""
