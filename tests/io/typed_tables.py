"""A small simulated survey, and ways to type it as a table."""

import random

import ncdialect as nd

SITES = ["Arvo", "Brill", "Cesk", "Dunn", "Elm", "Farra", "Gorn", "Holt"]
ITEMS = "hand moon stone rain fire tree bird milk salt road night wind".split()  # noqa: SIM905


def _survey():
    rng = random.Random(0)

    def word():
        return "".join(rng.choice(c) for c in ("ptkmnlrsʃ", "aiuɛɔə", "ptkmnlrsʃ", "ɛɔə"))

    words = {item: [word(), word(), word()] for item in ITEMS}
    return {site: {item: rng.choice(words[item]) for item in ITEMS} for site in SITES}


CELLS = _survey()
CLEAN = nd.Atlas.from_dict(CELLS)


def text(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def wide(typed=lambda form, site, item: form, corner="site"):
    """Return a row per site. `typed` gets each form, and the numbers of its site and item."""
    rows = [
        [site, *(typed(CELLS[site][item], s, i) for i, item in enumerate(ITEMS))]
        for s, site in enumerate(SITES)
    ]
    return [[corner, *ITEMS], *rows]


def turned(rows):
    return [list(row) for row in zip(*rows, strict=True)]


def long(rows=None, header=("site", "item", "form")):
    (_, *items), *lines = rows or wide()
    cells = ([site, *cell] for site, *forms in lines for cell in zip(items, forms, strict=True))
    return [list(header), *cells]


def with_column(rows, header, values, at=1):
    """Insert a column, whose values are repeated as far as the rows go."""
    cells = [header, *(values[n % len(values)] for n in range(len(rows) - 1))]
    return [[*row[:at], cell, *row[at:]] for row, cell in zip(rows, cells, strict=True)]


def in_xsampa(form):
    return form.translate(str.maketrans("ɛɔəʃ", "EO@S"))


def with_segments(unsegmented, spelled):
    header, *rows = long()
    rows = [[s, i, spelled(f), "" if unsegmented(s, i) else " ".join(f)] for s, i, f in rows]
    return text([[*header, "segments"], *rows])


SPEAKERS = [
    ["site", "informant", "age", "year", "lat", "lon", "hand", "moon"],
    ["Arvo", "1", 71, 1950, 52.1, 5.1, "kətu", "mɔn"],
    ["Arvo", "2", 25, 1950, 52.1, 5.1, "katu / kotu / kitu", "mɔn"],
    ["Elm", "1", 80, 1951, 51.0, 6.0, "tɛsɛ", "mɛn"],
]
LATER = ["Arvo", "3", 30, 2020, 52.1, 5.1, "kat", "mʊn"]
