"""What an atlas holds, and the symbols in it that deserve a second look."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Ints, factorise, offsets, ranges
from ncdialect._util.tables import Table, Tabular
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.phonetics.spellings import normalise
from ncdialect.phonetics.symbols import TONE_DIGITS, kind_of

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
        kind: "consonant", "vowel", "tone" or "boundary".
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


@attrs.frozen(repr=False)
class DataCheck(Tabular):
    """What `check_data` found. It prints as a summary and the `symbols`.

    Attributes:
        sites: The coverage of each site, sparsest first.
        items: The coverage of each item, sparsest first.
        sounds: Each segment, commonest first.
        symbols: The characters that may be slips.
    """

    sites: Table[Coverage]
    items: Table[Coverage]
    sounds: Table[SoundCount]
    symbols: Table[SuspectSymbol]

    @property
    def caption(self) -> str:
        """The summary that is printed above the symbols."""
        filled = np.mean([site.coverage for site in self.sites])
        return "\n".join(
            [
                f"{len(self.sites)} sites, {len(self.items)} items and {len(self.sounds)} sounds; "
                f"{filled:.1%} of the cells are filled.",
                _sparse_note("Sites", self.sites),
                _sparse_note("Items", self.items),
                f"Symbols that are rare, not IPA, or confined to a few sites: {len(self.symbols)}.",
            ]
        )

    def to_records(self) -> list[dict[str, Any]]:
        """List the suspect symbols.

        Returns:
            A dict for each row of `symbols`.
        """
        return self.symbols.to_records()


def check_data(atlas: Atlas) -> DataCheck:
    """Count the coverage and the sounds of an atlas, and list the symbols that may be slips.

    Symbols are checked as the distances see them: after the atlas's notation has been applied.
    A symbol is rare up to 3 occurrences, or 1 in 20,000 symbols. It is at few sites when 3 sites,
    or 3% of them, hold nine tenths of it, and those are at most a fifth of the atlas.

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
    counts, sounds = checked_atlas(atlas).counts, atlas.sounds
    rows = atlas.variants.form
    lengths = sounds.lengths[rows]
    row = np.repeat(np.arange(len(rows)), lengths)
    usage = _Usage.of(atlas, sounds.codes[ranges(sounds.bounds[rows], lengths)], row)
    return DataCheck(
        _coverage(atlas.sites, counts, "Coverage of the sites, sparsest first"),
        _coverage(atlas.items, counts.T, "Coverage of the items, sparsest first"),
        Table(_inventory(atlas, usage), "Sounds, commonest first"),
        Table(
            _suspects(atlas, usage), "Symbols that are rare, not IPA, or confined to a few sites"
        ),
    )


@attrs.frozen(eq=False)
class _Usage:
    """`sound[i]` occurs `count[i]` times at `site[i]`, first in the variant `row[i]`."""

    sound: Ints
    site: Ints
    count: Ints
    row: Ints

    @classmethod
    def of(cls, atlas: Atlas, sound: Ints, row: Ints) -> "_Usage":
        n_sites = len(atlas.sites)
        keys, first, count = np.unique(
            sound * n_sites + atlas.variants.site[row], return_index=True, return_counts=True
        )
        return cls(keys // n_sites, keys % n_sites, count, row[first])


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
        return f"{kind}: all are complete."
    return f"{kind}: {sparse} under {_SPARSE:.0%} filled; {least}."


def _inventory(atlas: Atlas, usage: _Usage) -> list[SoundCount]:
    _, first, sites = np.unique(usage.sound, return_index=True, return_counts=True)
    totals = np.bincount(usage.sound, usage.count).astype(int)
    examples = atlas.variants.form[usage.row[first]]
    rows = [
        SoundCount(sound, kind_of(sound).name.lower(), total, spread, atlas.variants.forms[form])
        for sound, total, spread, form in zip(
            atlas.sounds.inventory, totals.tolist(), sites.tolist(), examples.tolist(), strict=True
        )
    ]
    return sorted(rows, key=lambda row: -row.count)


def _suspects(atlas: Atlas, usage: _Usage) -> list[SuspectSymbol]:
    if atlas.notation.name == "categorical":
        return []
    inventory, n_sites = atlas.sounds.inventory, len(atlas.sites)
    symbols, codes = factorise("".join(inventory))
    bounds = offsets(np.array(list(map(len, inventory)), np.intp))
    lengths = np.diff(bounds)[usage.sound]
    entry = np.repeat(np.arange(len(lengths)), lengths)
    place = codes[ranges(bounds[usage.sound], lengths)] * n_sites + usage.site[entry]
    totals = np.bincount(place, usage.count[entry], len(symbols) * n_sites).astype(int)
    example = np.zeros((len(symbols), n_sites), np.intp)
    example.put(place, usage.row[entry])
    counts = totals.reshape(example.shape)
    flags = _flags(symbols, counts)
    rows = [
        _suspect(atlas, symbol, reasons, counts[code], example[code])
        for code, symbol in enumerate(symbols)
        if (reasons := tuple(reason for reason, flagged in flags.items() if flagged[code]))
    ]
    return sorted(rows, key=lambda row: (-len(row.reasons), row.count, row.symbol))


def _flags(symbols: list[str], counts: Ints) -> dict[str, Bools]:
    totals = counts.sum(axis=1)
    rare = totals <= max(_RARE_COUNT, _RARE_SHARE * totals.sum())
    n_sites = counts.shape[1]
    few = min(max(_FEW_SITES, int(_FEW_SITES_SHARE * n_sites)), n_sites // 5)
    held = np.sort(counts, axis=1)[:, n_sites - few :].sum(axis=1)
    return {
        "not IPA": np.array([symbol not in _IPA for symbol in symbols], bool),
        "rare": rare,
        "few sites": (10 * held >= 9 * totals) & (totals > _RARE_COUNT),
    }


def _suspect(
    atlas: Atlas, symbol: str, reasons: tuple[str, ...], counts: Ints, examples: Ints
) -> SuspectSymbol:
    used = sorted(np.flatnonzero(counts).tolist(), key=lambda s: (-counts[s], atlas.sites[s]))
    variants, row = atlas.variants, examples[used[0]]
    return SuspectSymbol(
        "◌" + symbol if unicodedata.combining(symbol) else symbol,
        f"U+{ord(symbol):04X} {unicodedata.name(symbol, '').lower()}".strip(),
        reasons,
        int(counts.sum()),
        len(used),
        tuple(atlas.sites[site] for site in used[:_SITES_NAMED]),
        f"{variants.forms[variants.form[row]]} ({atlas.items[variants.item[row]]})",
    )
