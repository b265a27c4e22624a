"""Each array kernel against a slow version that follows its description word for word."""

import math
from collections import Counter, defaultdict
from itertools import pairwise, product
from statistics import median_low

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect._util.arrays import offsets
from ncdialect.methods.aligned.census import WHOLE_SITE, site_weights
from ncdialect.methods.aligned.matches import Entries, matches
from ncdialect.methods.aligned.records import (
    CONSONANT_PAIRS,
    FIRST_COLUMN,
    READINGS,
    SOUND_PAIRS,
    WHOLE_WORD,
    WORD_END,
    Record,
    split_texts,
)
from ncdialect.phonetics.alignment import affinities, match_to_seeds, sound_class
from ncdialect.phonetics.sounds import Sounds

FORM = st.text("ptsnaeij", min_size=1, max_size=7)


def records_of(text):
    return [Record.from_bytes(record) for record in next(split_texts(text))]


def plain_match(form, seed):
    """Try every path. Of the best, take that whose last sounds use the fewest seed sounds."""

    def paths(form, used):
        if not form:
            yield 0, []
            return
        for before in range(used, len(seed) + 1):
            for score, rest in paths(form[1:], before):
                yield score, [(before, False), *rest]
            if before < len(seed):
                gain = affinities([seed[before]], [form[0]])[0, 0]
                for score, rest in paths(form[1:], before + 1):
                    yield score + gain, [(before, True), *rest]

    def rank(path):
        return -path[0], [(before + matched, matched) for before, matched in reversed(path[1])]

    return min(paths(form, 0), key=rank)[1]


@given(st.lists(st.tuples(*[FORM.map(lambda form: form[:3])] * 2), min_size=1, max_size=3))
@pytest.mark.parametrize("copies", [1, 200])
def test_needleman_wunsch(copies, pairs):
    forms = Sounds.from_forms([form for form, _ in pairs] * copies)
    seeds = Sounds.from_forms([seed for _, seed in pairs])
    gains = affinities(seeds.inventory, forms.inventory)
    found = match_to_seeds(forms, seeds, np.tile(np.arange(len(pairs)), copies), gains)
    expected = [move for pair in pairs for move in plain_match(*pair)]
    assert list(zip(*found, strict=True)) == expected * copies


@pytest.mark.parametrize("mixes", [0, 1, 5, 50])
def test_matches(mixes):
    random = np.random.default_rng(mixes)
    # 2 slots × 64 cells × 40 features, from rare to common.
    counts = (random.random((2, 64, 40)) < np.linspace(0, 0.9, 40) ** 2) * READINGS
    counts[:, :mixes] //= random.integers(1, 6, (2, mixes, 40))
    counts[:, -1] = 0
    gain = random.integers(1, 99, (2, 40))
    slot, cell, feature = np.nonzero(counts)
    entries = Entries(slot * 64 + cell, slot * 40 + feature, counts[slot, cell, feature])
    found = matches(entries, gain.ravel().astype(float), np.repeat([0, 1], 40), (2, 64))
    for s, a, b in product(range(2), range(64), range(64)):
        assert a == b or found[s, a, b] == np.minimum(counts[s, a], counts[s, b]) @ gain[s]


@given(st.lists(st.lists(FORM, min_size=1, max_size=2).map(" ".join), min_size=2, max_size=4))
def test_features(forms):
    atlas = nd.Atlas.from_records((f"site {n}", "x", form) for n, form in enumerate(forms))
    generator = nd.AlignedGenerator().fit(atlas)
    rows, in_seed = generator.alignment(atlas, "x"), generator.layout.frame.in_seed

    def plain(form):
        classes = [sound_class(sound) for sound in form if sound != " "]
        found = {(WORD_END, ""), *((WHOLE_WORD, word) for word in form.split())}
        found |= {(SOUND_PAIRS, pair) for pair in pairwise(["#", *classes, "#"])}
        consonants = [name for name in classes if name not in "aei"]
        found |= {(CONSONANT_PAIRS, pair) for pair in pairwise(["#", *consonants, "#"])}
        for column, sound in enumerate(rows[form]):
            if sound or in_seed[column]:
                tiers = sound and sound_class(sound), sound, sound
                found |= set(enumerate(tiers, FIRST_COLUMN + 3 * column))
        return found

    written = [set(records_of(text)[0].features) for text in generator.generate(atlas).values()]
    for a, b in product(range(len(forms)), repeat=2):
        shared = Counter(position for position, _ in plain(forms[a]) & plain(forms[b]))
        assert Counter(feature >> 32 for feature in written[a] & written[b]) == shared


def plain_bits(sites, weights):
    """`sites` has, for each site, `{part: {(part, position, symbol): share of its variants}}`."""
    cells = [(s, part, cell) for s, site in enumerate(sites) for part, cell in site.items()]
    holders, of_part = defaultdict(list), Counter()
    for number, (site, part, cell) in enumerate(cells):
        of_part[part] += weights[site]
        for feature, share in cell.items():
            holders[feature].append((number, weights[site] * share))
    count = {f: sum(weight for _, weight in held) for f, held in holders.items()}
    share = {f: count[f] / of_part[f[0]] for f in holders}

    def mean_over_holders(feature, of_cell):
        return sum(of_cell(number) * weight for number, weight in holders[feature]) / count[feature]

    def cost(number, bits):
        return sum(bits.get(f, 0) * variants for f, variants in cells[number][2].items())

    def expected(bits, part=None):
        return sum(bits[f] * share[f] for f in bits if part in (None, f[0]))

    strength = {WORD_END: 0, WHOLE_WORD: 2, SOUND_PAIRS: 0.7, CONSONANT_PAIRS: 0.7}
    bits = {
        f: 256 * strength.get(f[1], 1) * abs(math.log(share[f])) ** 1.3 * count[f] / (count[f] + 3)
        for f in holders
    }

    columns, change = defaultdict(list), {}
    for f in sorted(f for f in holders if f[1] >= FIRST_COLUMN):
        columns[f[:2]].append(f)
    for column in columns.values():
        commonest = max(column, key=count.get)
        empty = of_part[commonest[0]] - sum(map(count.get, column))
        usual = commonest[2] if count[commonest] >= empty else None
        change |= {f: (usual, f[2]) for f in column if f[2] != usual}
    shown = Counter()
    for site, _, cell in cells:
        for f in cell.keys() & change.keys():
            shown[site, change[f]] += cell[f]
    novelty = {
        f: (1 + mean_over_holders(f, lambda n, f=f: shown[cells[n][0], change[f]])) ** -2
        for f in change
    }
    for column in columns.values():
        changes = [f for f in column if f in change]
        mean = sum(novelty[f] * share[f] for f in changes) / (sum(map(share.get, changes)) or 1)
        novelty |= {f: mean for f in column if f not in change}
    before = {f: bits[f] for f in novelty}
    scale = expected(before) / expected({f: bits[f] * novelty[f] for f in novelty})
    after = {f: bits[f] * novelty[f] * scale for f in novelty}
    ratios = [cost(n, after) / cost(n, before) if cost(n, before) else 1 for n in range(len(cells))]
    bits = {f: after.get(f, bits[f] * mean_over_holders(f, ratios.__getitem__)) for f in bits}

    costs = {part: expected(bits, part) for part in of_part}
    lengths = {part: expected(dict.fromkeys(bits, 1), part) for part in of_part}
    typical_cost, typical_length = median_low(costs.values()), median_low(lengths.values())
    for part in of_part:
        limit = min(max(2.5 * typical_length / lengths[part], 1), 2.5) * typical_cost
        bits |= {f: bits[f] * min(limit / costs[part], 1) for f in bits if f[0] == part}

    word = expected(bits) / len(of_part)
    kept = [min(2.5 * word / cost(n, bits), 1) for n in range(len(cells))]
    bits = {f: bits[f] * mean_over_holders(f, kept.__getitem__) for f in bits}
    end = max(0.85 * word - expected(bits) / len(of_part), 0)
    return bits | {(part, WORD_END, 0): end for part in of_part}


def test_the_code_lengths_with_every_factor():
    rows = [tuple(r.values()) for r in nd.simulate_atlas(14, 24, seed=2, variants=0.2).to_records()]
    rows += [("twin", item, form) for site, item, form in rows if site == "site-01"]
    rows += [
        (f"site-{n:02}", "phrase", ["pata kolo mun sire", "tu ruvesa lin"][n % 2])
        for n in range(1, 15)
    ]
    rows += [("site-02", "word-03", "strumpelakodivanesti")]
    model = nd.fit(nd.Atlas.from_records(rows))
    sites = [
        {
            r.part: {
                (r.part, f >> 32, f % 2**32): count / READINGS
                for f, count in zip(r.features.tolist(), r.counts.tolist(), strict=True)
            }
            for r in records_of(text)
        }
        for text in model.texts.values()
    ]
    store, book = model.texts.store, model.compressor.book
    weights = site_weights(store.cells, store.hashes) / WHOLE_SITE
    assert weights[-1] < 0.7
    bits, mass = plain_bits(sites, weights.tolist()), Counter()
    for (part, _, _), length in bits.items():
        mass[part] += 2**-length
    starts = offsets(book.widths)
    features = np.array([(starts[part] + place) << 32 | symbol for part, place, symbol in bits])
    lengths = [length + math.log2(max(2 * mass[f[0]], 1)) for f, length in bits.items()]
    assert book.look_up(features).alone - 0.5 == pytest.approx(lengths, abs=0.501)


def test_site_weights_are_near_those_of_exact_counts():
    random = np.random.default_rng(0)
    choices = random.integers(6, size=(30, 120))
    for copy, changed in enumerate([0, 0.03, 0.1, 0.1, 0.2], 1):
        choices[copy] = np.where(random.random(120) < changed, choices[copy], choices[0])
    present = random.random(choices.shape) > 0.1
    cells = np.where(present, choices + 6 * np.arange(120), -1)
    shared = (present[:, None] & present).sum(axis=2)
    differing = (present[:, None] & present & (cells[:, None] != cells)).sum(axis=2)
    usual = differing.sum() / (shared.sum() - shared.trace())
    apart = (differing / usual + 4) / (shared + 4) * (1 - np.eye(30))
    expected = 1 / (np.maximum(1 - (apart / 0.45) ** 2, 0) ** 2).sum(axis=1)
    # The counts are estimated from hashes, so many sets of hashes must average to them.
    found = (
        np.array([site_weights(cells, np.arange(720) + 720 * n) for n in range(50)]) / WHOLE_SITE
    )
    assert found.mean(axis=0) == pytest.approx(expected, rel=0.05)
    assert (found[:, 6:] == 1).all()
