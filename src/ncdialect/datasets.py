"""Simulated atlases and running texts, for demonstrations, tests and benchmarks."""

import numpy as np

from ncdialect._util import arguments
from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect.data.atlas import MAX_CELLS, MAX_SITES, Atlas
from ncdialect.data.site_map import SiteMap
from ncdialect.data.transcripts import Transcripts
from ncdialect.data.variants import Variants
from ncdialect.errors import LimitError

# A sound changes into a neighbour in its own series. The empty sound is a loss.
_CONSONANT_SERIES = (
    ("p", "pʰ", "f", "v", "b", "w"),
    ("t", "tʲ", "t͡s", "s", "z", "d", "ð", ""),
    ("k", "kʲ", "t͡ʃ", "ʃ", "x", "ɣ", "ɡ", "h"),
    ("m", "n", "nʲ", "ŋ"),
    ("r", "ɾ", "l", "lʲ", "j", ""),
)
_VOWEL_SERIES = (
    ("iː", "i", "ɪ", "e", "eː", "ɛ", "æ", "a", "aː", "ɑ", "ɔ", "oː", "o", "ʊ", "u", "y"),
    ("ə", "e", "ɨ", "ɐ", ""),
)
_SERIES = _CONSONANT_SERIES + _VOWEL_SERIES
_SOUNDS = np.array([sound for series in _SERIES for sound in series], object)
_SERIES_SIZE = np.array([len(series) for series in _SERIES])
_SERIES_START = np.cumsum(_SERIES_SIZE) - _SERIES_SIZE

_REGULAR_CHANGES = 90
_SHARE_OF_WORDS_REACHED = 0.6
_LOCAL_CHANGES_PER_WORD = 4
_SLIPS_PER_SOUND = 0.055
_SHARE_OF_WORDS_WITH_A_RIVAL = 0.15
_VOCABULARY = 400


def simulate_atlas(
    n_sites: int = 60,
    n_items: int = 100,
    seed: int = 0,
    *,
    n_groups: int = 4,
    missing: float = 0.03,
    variants: float = 0.05,
) -> Atlas:
    """Simulate an atlas in which sound changes spread over a map.

    Some changes cover one region; others spread from a centre as far as they get.

    Args:
        n_sites: The number of sites, which get positions.
        n_items: The number of items.
        seed: The seed of all random choices.
        n_groups: The number of regions, which become `atlas.groups`.
        missing: The share of cells that are empty.
        variants: The share of cells that also have a neighbour's form.

    Returns:
        The simulated atlas.

    Raises:
        InputError: If a count is under 1, or a share is out of range.
        LimitError: If the atlas would have too many sites or cells.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=12, n_items=30)
        >>> atlas.sites[0], atlas.items[0]
        ('site-01', 'word-01')
    """
    for name, count in ("n_sites", n_sites), ("n_items", n_items), ("n_groups", n_groups):
        arguments.whole_number(name, count, 1)
    arguments.number("missing", missing, 0, 0.99)
    arguments.number("variants", variants, 0, 1)
    if n_sites > MAX_SITES or n_sites * n_items > MAX_CELLS:
        raise LimitError(f"The limits are {MAX_SITES:,} sites and {MAX_CELLS:,} cells.")
    random = arguments.seeded(seed)
    country = _Country(random, n_sites, min(n_groups, n_sites))
    forms: dict[str, int] = {}
    own = np.empty((n_sites, n_items), np.intp)
    for item in range(n_items):
        spellings, spoken = country.word()
        if random.random() < _SHARE_OF_WORDS_WITH_A_RIVAL:
            rivals, rival = country.word()
            spoken = np.where(country.wave(), len(spellings) + rival, spoken)
            spellings += rivals
        own[:, item] = np.array([forms.setdefault(form, len(forms)) for form in spellings])[spoken]
    filled = random.random(own.shape) >= missing
    filled[:, 0] = True  # so that every pair shares an item
    borrowed = own[country.neighbours()]
    second = filled & (random.random(own.shape) < variants)
    site, item_of, slot = np.nonzero(np.stack([filled, second], axis=2))
    form = np.where(slot, borrowed[site, item_of], own[site, item_of])
    sites = [f"site-{number + 1:0{len(str(n_sites))}}" for number in range(n_sites)]
    return Atlas(
        sites,
        [f"word-{number + 1:0{len(str(n_items))}}" for number in range(n_items)],
        Variants(site, item_of, form, tuple(forms), ("",) * len(forms)).rows(form >= 0),
        coordinates={
            name: (round(44 + 3 * north, 5), round(-0.6 + 4.3 * east, 5))
            for name, (east, north) in zip(sites, country.points.tolist(), strict=True)
        },
        groups={name: f"region-{g + 1}" for name, g in zip(sites, country.region, strict=True)},
    )


class _Country:
    """Sites on the unit square, their regions, and the regular changes that crossed them."""

    def __init__(self, random: "np.random.Generator", n_sites: int, n_groups: int) -> None:
        self._random = random
        self.points: Floats = random.random((n_sites, 2))
        # Capitals far from each other give regions of comparable size.
        reach = [self._distance_from(self.points[0])]
        for _ in range(n_groups):
            reach.append(self._distance_from(self.points[np.min(reach, axis=0).argmax()]))
        self.region: Ints = np.argmin(reach[1:], axis=0)
        self._changes = [
            (
                int(random.integers(len(_SOUNDS))),
                int(random.choice([-1, 1])),
                self.wave() if number % 3 == 0 else self.region == number // 3 % n_groups,
            )
            for number in range(_REGULAR_CHANGES)
        ]

    def _distance_from(self, point: Floats) -> Floats:
        distance: Floats = np.hypot(*(self.points - point).T)
        return distance

    def wave(self) -> Bools:
        """Return the sites that an innovation reached. Its edge is ragged."""
        reach = self._random.uniform(0.1, 0.5) + self._random.normal(0, 0.03, len(self.points))
        return self._distance_from(self._random.random(2)) < reach

    def neighbours(self) -> Ints:
        """Return a nearby site for each site: the next along a path through strips of the map."""
        east, north = self.points.T
        strip = (north * len(north) ** 0.5).astype(int)
        path = np.lexsort((np.where(strip % 2, -east, east), strip))
        neighbour = np.empty_like(path)
        neighbour[path] = np.append(path[1:], path[-2:][0])
        return neighbour

    def word(self) -> tuple[list[str], Ints]:
        """Invent a word. Return its forms, and which of them each site has."""
        random = self._random
        shape = "".join(random.choice(["CV", "CV", "CVC"], random.choice([1, 2, 2, 2, 3, 3])))
        series = random.integers(len(_CONSONANT_SERIES), size=len(shape))
        vowels = [position for position, slot in enumerate(shape) if slot == "V"]
        series[vowels] = len(_CONSONANT_SERIES) + random.integers(2, size=len(vowels))
        series[vowels[0]] = len(_CONSONANT_SERIES)  # never lost, so no form is empty
        start, size = _SERIES_START[series], _SERIES_SIZE[series]
        original = random.integers(size)
        steps = np.tile(original, (len(self.points), 1))
        for sound, step, area in self._changes:
            for position in np.flatnonzero(start + original == sound):
                if random.random() < _SHARE_OF_WORDS_REACHED:
                    steps[area, position] += step
        for position in random.integers(len(shape), size=_LOCAL_CHANGES_PER_WORD):
            steps[self.wave(), position] += random.choice([-2, -1, 1, 2])
        slips = random.random(steps.shape) < _SLIPS_PER_SOUND
        steps[slips] += random.choice([-2, -1, 1, 2], slips.sum())
        sounds = start + steps % size
        key = sounds @ len(_SOUNDS) ** np.arange(len(shape))
        _, first, spoken = np.unique(key, return_index=True, return_inverse=True)
        return list(map("".join, _SOUNDS[sounds[first]].tolist())), spoken


def simulate_texts(
    n_sites: int = 24, n_words: int = 2000, seed: int = 0
) -> tuple[Transcripts, SiteMap]:
    """Simulate running speech: each site of a simulated atlas draws its words by Zipf's law.

    Args:
        n_sites: The number of texts.
        n_words: The number of words in each.
        seed: The same seed gives the same texts.

    Returns:
        The texts, and their sites' positions and groups.

    Example:
        >>> import ncdialect as nd
        >>> texts, sites = nd.simulate_texts(n_sites=6)
        >>> len(texts), len(sites.coordinates)
        (6, 6)
    """
    atlas = simulate_atlas(n_sites, _VOCABULARY, seed, missing=0, variants=0)
    variants, shares = atlas.variants, 1 / np.arange(1, _VOCABULARY + 1)
    forms = np.empty((n_sites, _VOCABULARY), object)
    forms[variants.site, variants.item] = np.array(variants.forms, object)[variants.form]
    random, size = seeded(seed), whole_number("n_words", n_words, 1)
    texts = {
        site: " ".join(random.choice(words, size, p=shares / shares.sum()))
        for site, words in zip(atlas.sites, forms, strict=True)
    }
    return Transcripts.of(texts), SiteMap(atlas.coordinates, atlas.groups)
