from collections import Counter
from functools import cache
from itertools import combinations
from math import lcm, log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.stats import wasserstein_distance

import ncdialect as nd
from ncdialect.measures.baselines import (
    cell_tables,
    cells,
    item_means,
    pairwise,
    sampling,
    word_costs,
)
from ncdialect.measures.baselines.cell_tables import least_cost
from ncdialect.measures.baselines.pairwise import Aligner, lots_of

pytestmark = pytest.mark.filterwarnings("ignore:.*share only")

METHODS = [
    nd.levenshtein,
    nd.tokenised_levenshtein,
    nd.pmi_levenshtein,
    nd.relative_identity,
    nd.weighted_identity,
]
SOUNDS = ["a", "aː", "i", "t", "tʲ", "k"]
forms = st.lists(st.sampled_from(SOUNDS), min_size=1, max_size=11).map("".join)


@st.composite
def atlases(draw):
    """Small atlases with repeats, variants and missing cells, whose first item is complete."""
    known = st.sampled_from(draw(st.lists(forms, min_size=1, max_size=6)))
    return nd.Atlas.from_dict(
        {
            site: {
                item: draw(st.lists(known, min_size=item == "one", max_size=4))
                for item in ("one", "two", "three")
            }
            for site in "ABCD"
        }
    )


def cheapest(x, y, cost):
    """Return the least cost of an alignment, and the length of the longest at that cost."""

    @cache
    def best(i, j):
        steps = [(1, 0, x[i - 1], None)] * (i > 0) + [(0, 1, None, y[j - 1])] * (j > 0)
        steps += [(1, 1, x[i - 1], y[j - 1])] * (i > 0 and j > 0)
        paths = [(best(i - di, j - dj), cost(a, b)) for di, dj, a, b in steps]
        return min(((total + step, n - 1) for (total, n), step in paths), default=(0, 0))

    total, length = best(len(x), len(y))
    return total, -length


def plain(x, y):
    total, _ = cheapest(x, y, lambda a, b: 1 if None in (a, b) else 2 * (a != b))
    return total / (len(x) + len(y))


def tokenised(x, y):
    def cost(a, b):
        if None in (a, b):
            return 1
        return 0.5 * (a != b) if a[0] == b[0] else 1 + ((a[0] in "ai") != (b[0] in "ai"))

    x, y = nd.segment(x), nd.segment(y)
    return cheapest(x, y, cost)[0] / (len(x) + len(y))


def paired_off(left, right, distance):
    size = lcm(len(left), len(right))
    block = np.array([[distance(x, y) for y in right] for x in left], float)
    block = np.tile(block, (size // len(left), size // len(right)))
    return block[linear_sum_assignment(block)].mean()


@pytest.mark.parametrize(
    ("method", "distance"),
    [
        (nd.levenshtein, plain),
        (nd.tokenised_levenshtein, tokenised),
        (nd.relative_identity, lambda x, y: x != y),
    ],
)
@settings(max_examples=20)
@given(atlas=atlases())
def test_a_method_equals_its_definition(method, distance, atlas):
    matrix = method(atlas)
    for a, b in combinations(atlas.sites, 2):
        both = [(atlas.forms(a, item), atlas.forms(b, item)) for item in atlas.items]
        each = [paired_off(x, y, cache(distance)) for x, y in both if x and y]
        assert matrix[a, b] == pytest.approx(np.mean(each), abs=1e-12)
        assert matrix.shared_items[matrix.index[a], matrix.index[b]] == len(each)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=20)
@given(atlas=atlases())
def test_distances_are_symmetric_bounded_and_free_of_row_order(method, atlas):
    matrix = method(atlas)
    assert np.array_equal(matrix.values, matrix.values.T)
    assert ((matrix.values >= 0) & (matrix.values <= 1 + 1e-12)).all()
    backwards = method(nd.Atlas.from_records(atlas.to_records()[::-1])).select(atlas.sites)
    assert backwards.values == pytest.approx(matrix.values, abs=1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_batches_do_not_change_distances(method, monkeypatch):
    atlas = nd.simulate_atlas(15, 20, variants=0.4)
    whole = method(atlas)
    monkeypatch.setattr(cell_tables, "_ENTRIES_AT_ONCE", 300)
    monkeypatch.setattr(item_means, "_CELLS_AT_ONCE", 20)
    monkeypatch.setattr(item_means, "_BAND", 4)
    monkeypatch.setattr(cells, "_PAIRS_AT_ONCE", 7)
    monkeypatch.setattr(pairwise, "_WIDE_LOT", 2)
    assert method(atlas).values == pytest.approx(whole.values, abs=1e-12)


@pytest.mark.parametrize("name", ["bulgarian", "swiss-french", "sui"])
def test_plain_levenshtein_agrees_with_l04(shared, name):
    atlas = nd.read_atlas(shared / "atlases" / name / "forms.tsv")
    reference = nd.read_matrix(shared / "reference" / f"{name}-levenshtein.dif")
    assert (
        abs(nd.levenshtein(atlas).select(reference.labels).values - reference.values).max() < 1e-3
    )


@pytest.mark.parametrize(
    ("first", "second", "distance"),
    [
        ("pata", "paka", 0.1250),
        ("pat", "pit", 0.1667),
        ("pat", "pʰat", 0.0833),
        ("pat", "pkt", 0.3333),
        ("t͡sa", "sa", 0.2500),
        ("ˈpata", "pata", 0.0556),
        ("ˈpata", "paˈta", 0.1000),
        ("paj", "pai", 0.1667),
        ("paw", "pau", 0.1667),
        ("pa.ta", "pata", 0.0556),
    ],
)
def test_tokenised_levenshtein_gives_gabmaps_values(first, second, distance):
    atlas = nd.Atlas.from_dict({"A": {"w": first}, "B": {"w": second}})
    assert nd.tokenised_levenshtein(atlas)["A", "B"] == pytest.approx(distance, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "mean"),
    [("bulgarian", 0.1501), ("mixtec", 0.3097), ("dutch", 0.2757), ("tuscan", 0.0264)],
)
def test_tokenised_levenshtein_gives_gabmaps_means(real, name, mean):
    atlas = real(name)
    if name == "bulgarian":
        # It has both ʦ and t͡s, which are two sounds to Gabmap and one to us.
        rows = [(r["site"], r["item"], r["form"].replace("ʦ", "ɬ")) for r in atlas.to_records()]
        assert nd.tokenised_levenshtein(atlas).to_condensed().mean() == pytest.approx(
            mean, abs=3e-4
        )
        atlas = nd.Atlas.from_records(rows)
    assert nd.tokenised_levenshtein(atlas).to_condensed().mean() == pytest.approx(mean, abs=1e-4)


def test_tokens_follow_the_notation_and_one_sound_has_one_spelling():
    cells = {"A": {"w": "tsa"}, "B": {"w": "ka"}}
    atlas = nd.Atlas.from_dict(cells, notation=nd.Notation(multigraphs=["ts"]))
    assert nd.tokenised_levenshtein(atlas)["A", "B"] == 1 / 4
    atlas = nd.Atlas.from_dict({"A": {"w": "ʦa"}, "B": {"w": "t͡sa"}})
    assert nd.tokenised_levenshtein(atlas)["A", "B"] == 0


@pytest.mark.parametrize("method", METHODS[1:])
@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ({"keep": "vowels"}, ["ˈaa", "aˈi", "ˈaa", "ˈo"]),
        ({"hide": "stress"}, ["pata", "pati", "bada", "kot"]),
    ],
)
def test_an_encoding_equals_retyping_the_forms(method, options, shown):
    def atlas(forms):
        rows = zip("ABCD", forms, strict=True)
        return nd.Atlas.from_dict({site: {"one": form, "two": "e"} for site, form in rows})

    encoding = nd.get_encoding(**options)
    matrix = method(atlas(["ˈpata", "paˈti", "ˈbada", "ˈkot"]), encoding=encoding)
    assert matrix == method(atlas(shown))
    assert nd.get_encoding(**matrix.settings["encoding"]) == encoding


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_form_may_be_wholly_hidden_but_features_are_refused(method):
    atlas = nd.Atlas.from_dict({"A": {"w": "pst"}, "B": {"w": "st"}, "C": {"w": "pat"}})
    matrix = method(atlas, encoding=nd.get_encoding(keep="vowels"))
    assert matrix["A", "B"] == 0 < matrix["A", "C"]
    with pytest.raises(nd.InputError, match="whole segments"):
        method(atlas, encoding="features")


def test_plain_levenshtein_alone_reads_forms_as_typed():
    atlas = nd.Atlas.from_dict({"A": {"w": "ga"}, "B": {"w": "ɡa"}})
    assert [method(atlas)["A", "B"] for method in METHODS] == [0.5, 0, 0, 0, 0]


@pytest.mark.parametrize(("rows", "columns"), [(2, 2), (2, 7), (3, 3), (4, 6)])
@pytest.mark.parametrize("most", [3, 200])
def test_pairing_off_points_on_a_line_gives_the_earth_movers_distance(rows, columns, most):
    random = np.random.default_rng(0)
    x, y = random.random((30, rows)), random.random((30, columns))
    left, right = random.integers(1, most, x.shape), random.integers(1, most, y.shape)
    expected = list(map(wasserstein_distance, x, y, left, right))
    assert least_cost(abs(x[:, :, None] - y[:, None]), left, right) == pytest.approx(expected)


def test_weighted_identity_follows_goebl():
    rows = {"A": "xpm", "B": "xpn", "C": "xqn", "D": "yqo"}
    atlas = nd.Atlas.from_dict({s: dict(zip("123", row, strict=True)) for s, row in rows.items()})
    matrix = nd.weighted_identity(atlas)
    assert matrix["A", "B"] == pytest.approx(1 / (1 + (1 - 2 / 4) + (1 - 1 / 4)))
    assert matrix["A", "D"] == 1
    assert matrix["C", "D"] < matrix["A", "C"]


@given(words=st.lists(forms, min_size=2, max_size=4, unique=True), seed=st.integers(0, 99))
def test_the_aligner_finds_and_traces_the_cheapest_alignments(words, seed):
    atlas = nd.Atlas.from_dict({word: {"w": word} for word in words})
    symbols = [*atlas.sounds.inventory, None]
    units = np.triu(np.random.default_rng(seed).integers(1, 5, (len(symbols),) * 2), 1) * 250
    units += units.T
    aligner, batch = Aligner.of(atlas.sounds, units / 1000), cells.ItemCells.of(atlas).words
    aligner.fill(batch, [table := np.zeros((len(batch.form),) * 2)], per_column=True)
    spent = columns = 0
    for i, j in combinations(range(len(words)), 2):
        x, y = nd.segment(words[i]), nd.segment(words[j])
        cost, length = cheapest(x, y, lambda a, b: units[symbols.index(a), symbols.index(b)])
        assert table[i, j] == pytest.approx(cost / 1000 / length)
        spent, columns = spent + cost, columns + length
    counts = aligner.correspondences(batch, list(lots_of(batch, atlas.sounds)))
    assert ((counts * units).sum() / 2, counts.sum() / 2) == pytest.approx((spent, columns))


def test_pmi_costs_come_from_the_counts_of_correspondences():
    changes = [("a", "e")] * 8 + [("a", "o")] + [("o", "u")] * 3
    atlas = nd.Atlas.from_dict(
        {site: {n: "t" + pair[k] for n, pair in enumerate(changes)} for k, site in enumerate("AB")}
    )
    seen = Counter(changes) + Counter(pair[::-1] for pair in changes)
    total = Counter(sound for pair in changes for sound in pair)
    pmi = {(x, y): log(n / total[x] / total[y]) for (x, y), n in seen.items()}
    high, low = max(pmi.values()), min(pmi.values())
    expected = np.mean([(high - pmi[pair]) / (high - low) / 2 for pair in changes])
    assert nd.pmi_levenshtein(atlas)["A", "B"] == pytest.approx(expected, abs=1e-3)


def test_long_forms_do_not_overflow():
    atlas = nd.Atlas.from_dict({"A": {"w": "한" * 500}, "B": {"w": "한" * 499 + "하"}})
    segments = sum(len(atlas.segments(site, "w")[0]) for site in "AB")
    assert nd.tokenised_levenshtein(atlas)["A", "B"] == pytest.approx(1 / segments)


@pytest.mark.parametrize("method", METHODS)
def test_sites_with_nothing_in_common_are_named(method):
    atlas = nd.Atlas.from_dict({"North": {"one": "a"}, "South": {"two": "b"}})
    with pytest.raises(nd.InputError, match=r"'North'.*'South'"):
        method(atlas)


def test_bad_input_is_explained(monkeypatch):
    with pytest.raises(nd.InputError, match="read_atlas"):
        nd.levenshtein("forms.tsv")
    monkeypatch.setattr(word_costs, "MAX_SEGMENTS", 5)
    with pytest.raises(nd.LimitError, match="different segments"):
        nd.pmi_levenshtein(nd.simulate_atlas(5, 20))
    monkeypatch.setattr(item_means, "MAX_WORDS", 1)
    with pytest.raises(nd.LimitError, match="different forms"):
        nd.levenshtein(nd.simulate_atlas(5, 20))


@given(atlas=atlases())
def test_weighted_identity_with_variants_equals_its_definition(atlas):
    matrix = nd.weighted_identity(atlas)
    for a, b in combinations(atlas.sites, 2):
        differ = agree = 0
        for item in atlas.items:
            said = {site: own for site in atlas.sites if (own := atlas.forms(site, item))}
            if a in said and b in said:
                differ += 1
                for form in set(said[a]):
                    share = {site: own.count(form) / len(own) for site, own in said.items()}
                    common = min(share[a], share[b])
                    differ -= common
                    agree += common * (1 - max(sum(share.values()) - 1, 0) / len(said))
        assert matrix[a, b] == pytest.approx(differ / (differ + agree), abs=1e-12)


@pytest.fixture(scope="module")
def crowded():
    """Each site has 40 of an item's 90 forms, which overlap less the further apart it lies."""
    random = np.random.default_rng(0)
    words = ["".join(word) for word in random.choice(list("ptkmnaeiou"), (90, 7))]
    rows = {f"s{n}": dict.fromkeys("abcdefgh", words[10 * n : 10 * n + 40]) for n in range(6)}
    return nd.Atlas.from_dict(rows | {"twin": rows["s0"]})


@pytest.mark.parametrize("method", METHODS[:3])
def test_too_many_variants_are_sampled_and_that_is_said(method, crowded, monkeypatch):
    exact = method(crowded)
    assert "variants_per_cell" not in exact.settings
    monkeypatch.setattr(sampling, "_BUDGET", 1000)
    assert method(crowded, exact=True) == exact
    reversed_rows = nd.Atlas.from_records(crowded.to_records()[::-1])
    with pytest.warns(nd.NcdialectWarning, match="is approximate"):
        matrix, backwards = method(crowded), method(reversed_rows)
    assert sampling.ALWAYS_EXACT <= matrix.settings["variants_per_cell"] < 40
    assert matrix["s0", "twin"] == 0
    assert np.corrcoef(matrix.to_condensed(), exact.to_condensed())[0, 1] > 0.95
    assert backwards.select(matrix.labels).values == pytest.approx(matrix.values)


def test_few_variants_of_uneven_counts_keep_their_shares_and_light_items_stay_exact(monkeypatch):
    random, words = np.random.default_rng(0), ["pata", "paka", "bata", "pita", "mulo", "mul"]
    rows = {
        f"s{n}": {"heavy": np.repeat(words, random.integers(1, 30, 6)), "light": words[: 5 + n % 2]}
        for n in range(20)
    }
    atlas = nd.Atlas.from_dict(rows)
    exact = nd.levenshtein(atlas)
    monkeypatch.setattr(sampling, "_BUDGET", 20_000)
    with pytest.warns(nd.NcdialectWarning, match="in 1 of 2 items"):
        assert nd.levenshtein(atlas).values == pytest.approx(exact.values, abs=0.03)


def test_identity_is_exact_with_any_number_of_variants(crowded, monkeypatch):
    monkeypatch.setattr(sampling, "_BUDGET", 0)
    assert nd.relative_identity(crowded)["s0", "s1"] == pytest.approx(10 / 40)


def test_costs_learned_from_the_commonest_words_give_like_distances(simulated, monkeypatch):
    whole = nd.pmi_levenshtein(simulated).to_condensed()
    monkeypatch.setattr(word_costs, "_ENTRIES_TO_LEARN_FROM", 15_000)
    assert 0.95 < np.corrcoef(whole, nd.pmi_levenshtein(simulated).to_condensed())[0, 1] < 1 - 1e-9
