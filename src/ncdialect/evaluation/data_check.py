"""What an atlas holds, and the sites and symbols in it that deserve a second look."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, offsets, owners, scrambled, unique_below
from ncdialect._util.tables import Table, Tabular
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.dataset import Nouns
from ncdialect.data.texts import Texts
from ncdialect.errors import listed
from ncdialect.phonetics.spellings import normalise
from ncdialect.phonetics.symbols import SEPARATORS, STRESS_MARKS, TONE_DIGITS, is_mark, kind_of

# The 2020 chart, the raised letters in common use, and word and morpheme boundaries.
_IPA = frozenset(
    normalise(
        "abcdefghijklmnopqrstuvwxyzæçðøħŋœɐɑɒɓɔɕɖɗɘəɛɜɞɟɠɢɣɤɥɦɧɨɪɫɬɭɮɯɰɱɲɳɴɵɶɸɹɺɻɽɾʀʁʂʃʄʈʉʊʋʌʍʎʏʐʑʒ"
        "ʔʕʘʙʛʜʝʟʡʢβθχⱱǀǁǂǃˈˌːˑʼ˞ʰʱʲʷˠˤˀⁿˡᵐᶬᶯᶮᵑᶰᵊꜛꜜ↗↘|‖.‿⁻ _+-#"
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0308\u030a\u030b\u030c\u030f\u0311\u0318\u0319\u031a"
        "\u031c\u031d\u031e\u031f\u0320\u0324\u0325\u0329\u032a\u032c\u032f\u0330\u0334\u0339\u033a"
        "\u033b\u033c\u033d\u0361\u1dc4\u1dc5\u1dc6\u1dc7\u1dc8\u1dc9"
    )
    + TONE_DIGITS
)
_RARE_COUNT = 3
_RARE_SHARE = 1 / 20_000
_FEW_SITES = 3
_FEW_SITES_SHARE = 0.03
_SITES_NAMED = 3
_SPARSE = 0.5
_SHOWN = 5
_FEWEST_FORMS = 10
_HABIT_RATE = 1 / 3
_KINDS_OF_MARK = {
    "tone letters or numbers": TONE_DIGITS,
    "accents such as á and à": "\u0300\u0301\u0302\u0304\u030b\u030c\u030f",
    "stress marks": STRESS_MARKS,
    "length marks": "ːˑ",
    "dots or hyphens": "".join(SEPARATORS),
}


@attrs.frozen
class Coverage:
    """How complete a site or an item is.

    Attributes:
        name: The site or item.
        filled: How many of its cells have a form.
        coverage: Their share of all its cells.
        forms: How many variants they hold.
    """

    name: str
    filled: int
    coverage: float
    forms: int


@attrs.frozen
class SoundCount:
    """How common a segment is.

    Attributes:
        sound: The segment, in normalised IPA.
        kind: "consonant", "vowel", "tone" or "boundary"; among categories, "code".
        count: How often it occurs.
        sites: At how many sites.
        example: A form that has it.
    """

    sound: str
    kind: str
    count: int
    sites: int
    example: str


@attrs.frozen
class SuspectSymbol:
    """A character that may be a slip.

    Attributes:
        symbol: The character.
        name: Its code point and its name in Unicode.
        reasons: Any of "rare", "not IPA" and "few sites".
        count: How often it occurs.
        sites: At how many sites.
        mostly_at: The sites that have it most.
        example: A form that has it, and that form's item.
    """

    symbol: str
    name: str
    reasons: tuple[str, ...]
    count: int
    sites: int
    mostly_at: tuple[str, ...]
    example: str


@attrs.frozen
class Habit:
    """A kind of mark in which a few sites differ from all others, as their transcriber may.

    Attributes:
        marks: The kind, such as "tone accents", or the name of one mark in Unicode.
        sites: The sites.
        rate: How many of the marks they have per form.
        usual: The median of that rate at the other sites.
    """

    marks: str
    sites: tuple[str, ...]
    rate: float
    usual: float


@attrs.frozen(repr=False)
class DataCheck(Tabular):
    """What `check_data` found. It prints as a summary and the `symbols`.

    Attributes:
        sites: The coverage of each site, sparsest first.
        items: The coverage of each item, sparsest first.
        sounds: Each segment, commonest first. Recordings have none.
        symbols: The characters that may be slips.
        identical: Each set of sites that have the same forms throughout.
        habits: The marks that a few sites write, or leave out, unlike all the others.
        nouns: What the atlas calls its sites, items and sounds.
    """

    sites: Table[Coverage]
    items: Table[Coverage]
    sounds: Table[SoundCount]
    symbols: Table[SuspectSymbol]
    identical: tuple[tuple[str, ...], ...]
    habits: Table[Habit]
    nouns: Nouns

    @property
    def findings(self) -> list[str]:
        """A sentence on the identical sites, and one for each habit. None quotes a form."""
        found = _of_identical(self.identical, self.nouns.row)
        for own in self.habits:
            where = "Only at" if own.rate > own.usual else "Everywhere but at"
            found.append(
                f"{where} {listed(own.sites)}: {own.marks} ({own.rate:.2f} per form there, "
                f"{own.usual:.2f} elsewhere). It may be a transcriber's habit."
            )
        return found

    @property
    def caption(self) -> str:
        """The summary that is printed above the symbols. It quotes no form."""
        filled, nouns = np.mean([site.coverage for site in self.sites]), self.nouns
        held = f", {len(self.items)} {nouns.item}s and {len(self.sounds)} {nouns.symbol}s"
        if not nouns.has_forms:
            held = f" and {len(self.items)} recorded words"
        return "\n".join(
            [
                f"{len(self.sites)} {nouns.row}s{held}; {filled:.1%} of the cells are filled.",
                _sparse_note(f"{nouns.row}s", self.sites),
                _sparse_note(f"{nouns.item}s", self.items),
                *self.findings,
                *[f"{self.symbols.title}: {len(self.symbols)}."] * nouns.has_sounds,
            ]
        )

    def to_records(self) -> list[dict[str, Any]]:
        """List the suspect symbols.

        Returns:
            A dict for each row of `symbols`.
        """
        return self.symbols.to_records()


def check_data(atlas: Atlas) -> DataCheck:
    """Count an atlas's coverage and sounds, and name the sites and symbols that stand out.

    Symbols are checked as the distances see them: after the atlas's notation has been applied.
    A symbol is rare up to 3 occurrences, or 1 in 20,000 symbols. It is at few sites when 3 sites,
    or 3% of them, hold nine tenths of it, and those are at most a fifth of the atlas.

    A mark is a habit of up to a third of the sites if they have it in a third of their forms and
    ten times as often as any other site, or if it is the other way round. Sites that differ only
    in dots and hyphens are identical.

    Args:
        atlas: The atlas to check.

    Returns:
        Tables of its sites, items, sounds and suspect symbols.

    Raises:
        InputError: It is no atlas.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"Arvo": {"hand": "kə$u"}, "Elm": {"hand": "kətu"}})
        >>> nd.check_data(atlas).symbols[0].symbol
        '$'
    """
    nouns = checked_atlas(atlas).nouns
    counts = atlas.counts if nouns.has_forms else atlas.present.astype(int)
    inventory, uses = _counted(atlas) if nouns.has_forms else ([], {})
    suspects = "Symbols that are rare, not IPA, or confined to a few sites"
    return DataCheck(
        _coverage(atlas.sites, counts, f"Coverage of the {nouns.row}s, sparsest first"),
        _coverage(atlas.items, counts.T, f"Coverage of the {nouns.item}s, sparsest first"),
        Table(inventory, f"{nouns.symbol.capitalize()}s, commonest first"),
        Table(_suspects(atlas, uses), suspects),
        _identical(atlas),
        Table(list(_habits(atlas, uses)), "Marks that are a few sites' habit"),
        nouns,
    )


def text_findings(texts: Texts) -> list[str]:
    """Return a sentence on the texts that are identical, if any are."""
    return _of_identical(_alike(texts.items()), "text")


def _alike(keys: Iterable[tuple[str, Hashable]]) -> tuple[tuple[str, ...], ...]:
    """Return each set of two or more names that have the same key."""
    names = defaultdict(list)
    for name, key in keys:
        names[key].append(name)
    return tuple(tuple(own) for own in names.values() if len(own) > 1)


def _of_identical(sets: Sequence[Sequence[str]], row: str) -> list[str]:
    rest = f"; and {len(sets) - _SHOWN} more sets" * (len(sets) > _SHOWN)
    return [f"Identical {row}s: {'; '.join(map(listed, sets[:_SHOWN]))}{rest}."] if sets else []


def _coverage(names: Sequence[str], counts: Ints, title: str) -> Table[Coverage]:
    filled, forms = np.count_nonzero(counts, axis=1).tolist(), counts.sum(axis=1).tolist()
    rows = [
        Coverage(name, cells, cells / counts.shape[1], total)
        for name, cells, total in zip(names, filled, forms, strict=True)
    ]
    return Table(sorted(rows, key=lambda row: (row.filled, row.name)), title)


def _sparse_note(kind: str, coverage: Table[Coverage]) -> str:
    sparse = sum(row.coverage < _SPARSE for row in coverage)
    least = f"the sparsest is {coverage[0].name!r} ({coverage[0].coverage:.0%})"
    if coverage[0].coverage == 1:
        return f"{kind.capitalize()}: all are complete."
    return f"{kind.capitalize()}: {sparse} under {_SPARSE:.0%} filled; {least}."


def _counted(atlas: Atlas) -> tuple[list[SoundCount], dict[str, Ints]]:
    """Return the sounds, commonest first, and how often each site uses each of their characters."""
    sounds, rows, n_sites, nouns = atlas.sounds, atlas.variants, len(atlas.sites), atlas.nouns
    spoken = sounds.take(rows.form)
    keys = spoken.codes * n_sites + np.repeat(rows.site, spoken.lengths)
    keys, place = unique_below(keys, len(sounds.inventory) * n_sites)
    (sound, site), count = np.divmod(keys, n_sites), np.bincount(place)  # for each sound at a site
    example = np.zeros(len(sounds.inventory), np.intp)
    example[sounds.codes[::-1]] = owners(sounds.lengths)[::-1]
    totals, inventory = np.bincount(sound, count).astype(int).tolist(), []
    uses: dict[str, Ints] = defaultdict(lambda: np.zeros(n_sites, int))
    spans = pairwise(offsets(np.bincount(sound)).tolist())
    for code, (name, (start, stop)) in enumerate(zip(sounds.inventory, spans, strict=True)):
        kind = kind_of(name).name.lower() if nouns.has_sounds else nouns.symbol
        form = rows.forms[example[code]]
        inventory.append(SoundCount(name, kind, totals[code], stop - start, form))
        for symbol in name if nouns.has_sounds else "":
            uses[symbol][site[start:stop]] += count[start:stop]
    return sorted(inventory, key=lambda row: -row.count), uses


def _identical(atlas: Atlas) -> tuple[tuple[str, ...], ...]:
    """Find the sites whose forms have the same sum of hashes."""
    variants, sounds = atlas.variants, atlas.sounds
    if atlas.nouns.has_sounds and not SEPARATORS.isdisjoint(sounds.inventory):
        sounds = sounds.respelled(lambda sound: "" if sound in SEPARATORS else sound)
    hashes = np.zeros(len(atlas.sites), np.uint64)
    cells = sounds.fingerprints().take(variants.form) ^ scrambled(variants.item)
    np.add.at(hashes, variants.site, scrambled(cells))
    is_full = atlas.present.sum(axis=1) >= min(_FEWEST_FORMS, len(atlas.items))
    return _alike((atlas.sites[site], int(hashes[site])) for site in np.flatnonzero(is_full))


def _habits(atlas: Atlas, uses: dict[str, Ints]) -> Iterator[Habit]:
    """Look for a wide gap among the sites' rates of each kind of mark."""
    forms = atlas.counts.sum(axis=1)
    sites = np.flatnonzero(forms >= _FEWEST_FORMS)
    few, kinds = max(len(sites) // 3, 1), {symbol: _kind_of_mark(symbol) for symbol in uses}
    for kind in dict.fromkeys(filter(None, kinds.values())) if len(sites) > 2 else ():
        rates = sum(uses[mark][sites] for mark in uses if kinds[mark] == kind) / forms[sites]
        is_high = rates >= _HABIT_RATE
        odd = is_high if is_high.sum() <= few else ~is_high
        if 0 < odd.sum() <= few and 10 * rates[~is_high].max() <= rates[is_high].min():
            names = tuple(atlas.sites[site] for site in sites[odd].tolist())
            yield Habit(kind, names, float(rates[odd].mean()), float(np.median(rates[~odd])))


def _kind_of_mark(symbol: str) -> str:
    """Name a mark by its kind, or else as Unicode does. Latin letters and spaces have no name."""
    name = unicodedata.name(symbol, "unnamed sign")
    if kind := next((kind for kind, marks in _KINDS_OF_MARK.items() if symbol in marks), ""):
        return kind
    if name.startswith(("CYRILLIC", "GREEK")) and symbol not in _IPA:
        return f"{name.split()[0].title()} letters"
    if symbol.isupper():
        return "capitals"
    is_plain = symbol in " _" or (symbol.isalpha() and not is_mark(symbol))
    return "" if is_plain else f"the {name.lower()}"


def _suspects(atlas: Atlas, uses: dict[str, Ints]) -> list[SuspectSymbol]:
    sites, rows, suspects = atlas.sites, atlas.variants, []
    rare = max(_RARE_COUNT, _RARE_SHARE * sum(counts.sum() for counts in uses.values()))
    few = min(max(_FEW_SITES, int(_FEW_SITES_SHARE * len(sites))), len(sites) // 5)
    for symbol, counts in uses.items():
        total, held = int(counts.sum()), np.sort(counts)[len(sites) - few :].sum()
        flags = {"not IPA": symbol not in _IPA, "rare": total <= rare}
        flags["few sites"] = 10 * held >= 9 * total and total > _RARE_COUNT
        if not (reasons := tuple(filter(flags.get, flags))):
            continue
        users = sorted(np.flatnonzero(counts).tolist(), key=lambda s: (-counts[s], sites[s]))
        own = np.flatnonzero(rows.site == users[0])
        row = next(row for row in own if symbol in "".join(atlas.sounds[rows.form[row]]))
        shown = "◌" + symbol if unicodedata.combining(symbol) else symbol
        name = f"U+{ord(symbol):04X} {unicodedata.name(symbol, '').lower()}".strip()
        mostly = tuple(sites[site] for site in users[:_SITES_NAMED])
        example = f"{rows.forms[rows.form[row]]} ({atlas.items[rows.item[row]]})"
        suspects.append(SuspectSymbol(shown, name, reasons, total, len(users), mostly, example))
    return sorted(suspects, key=lambda row: (-len(row.reasons), row.count, row.symbol))
