"""What each factor of the model is for, on simulated atlases, and the headline on real ones."""

import importlib.util
import random

import numpy as np
import pytest

import ncdialect as nd

# The yardstick's own local incoherence, which takes it ten seconds to find.
LEVENSHTEIN = {
    "bantu": 1.9772,
    "bulgarian": 0.9628,
    "chinese": 1.1584,
    "dutch": 0.7212,
    "german": 0.8899,
    "hindukush": 1.2917,
    "japonic": 1.3303,
    "mixtec": 1.6612,
    "monpa": 1.1608,
    "pennsylvania": 0.7428,
    "quechua": 0.7038,
    "sinitic": 1.0612,
    "sui": 0.7037,
    "swiss-french": 0.4955,
    "tuscan": 5.0705,
}


@pytest.fixture(scope="module")
def survey():
    atlas = nd.simulate_atlas(n_sites=40, n_items=80, seed=7, missing=0, variants=0)
    return {site: {item: atlas.forms(site, item) for item in atlas.items} for site in atlas.sites}


def measure(cells):
    return nd.distances(nd.Atlas.from_dict(cells))


def with_words(survey, words):
    """Give the survey's sites more items: `{item: (usual form, {site: other form})}`."""
    return {
        site: cells | {item: others.get(site, usual) for item, (usual, others) in words.items()}
        for site, cells in survey.items()
    }


def twins(survey, *names):
    """Add sites that differ only in the words that they are given later."""
    return survey | dict.fromkeys(names, survey["site-01"])


def test_a_rare_form_that_is_shared_tells_more_than_a_common_one(survey):
    sites = list(survey)[1:]
    words = {
        "rare": ("pata", dict.fromkeys(["A", "B", *sites[:6]], "pʼata")),
        "common": ("kono", dict.fromkeys(["A", "C", *sites[:17]], "kʼono")),
    }
    matrix = measure(with_words(twins(survey, "A", "B", "C"), words))
    assert matrix["A", "C"] > 1.3 * matrix["A", "B"]


def test_one_sites_slip_counts_less_than_a_form_that_several_have(survey):
    words = {
        "slip": ("pata", {"B": "pʼata"}),
        "local": ("kono", dict.fromkeys(["C", *list(survey)[1:5]], "kʼono")),
    }
    matrix = measure(with_words(twins(survey, "A", "B", "C"), words))
    assert matrix["A", "B"] < matrix["A", "C"]


def test_a_regular_change_counts_less_than_as_many_separate_ones(survey):
    sites, words = list(survey)[1:], {}
    for number, (old, new) in enumerate(zip("ptkbdfsm", "ʘǀǃʙǂɬɮʟ", strict=True)):
        regular = dict.fromkeys(["B", *sites[:8]], f"ʡa{old}a")
        words[f"regular {number}"] = f"qa{old}a", regular
        words[f"separate {number}"] = f"{old}aqa", dict.fromkeys(["C", *sites[8:16]], f"{new}aqa")
    matrix = measure(with_words(twins(survey, "A", "B", "C"), words))
    assert matrix["A", "B"] < matrix["A", "C"] / 3


def test_near_sounds_get_credit_by_letter_and_by_class(survey):
    forms = {"letter": "atʼa", "class": "aɖa", "neither": "aʟa"}
    others = dict(zip(list(survey)[1:], [*forms.values(), *["aʘa"] * 6] * 4, strict=False))
    cells = with_words(twins(survey, "A", *forms), {"x": ("ata", others | forms)})
    cells |= {site: cells[site] | {"x": "ata"} for site in list(survey)[-3:]}
    matrix = measure(cells)
    assert matrix["A", "letter"] < matrix["A", "class"] < matrix["A", "neither"]


def test_related_words_are_near_where_the_alignment_misses_them(survey):
    # The second form has the syllables of the first in another order, so no column matches.
    forms = {"A": "mulosa", "related": "samulo", "unrelated": "xydeji"}
    others = dict(zip(list(survey)[1:], [*forms.values()] * 4, strict=False))
    matrix = measure(with_words(twins(survey, *forms), {"x": ("pətəkə", others | forms)}))
    assert matrix["A", "related"] < 0.95 * matrix["A", "unrelated"]


def test_a_long_item_counts_as_one_word(survey):
    chooser = random.Random(0)
    forms = [cell[0] for cells in survey.values() for cell in cells.values()]
    phrases = [" ".join(chooser.sample(forms, 8)) for _ in range(3)]
    longer = {site: cells | {"phrase": chooser.choice(phrases)} for site, cells in survey.items()}
    assert np.abs(measure(longer).values - measure(survey).values).max() < 1.5 / 80


def test_one_sites_long_answer_counts_as_a_few_words(survey):
    chooser = random.Random(0)
    cells = twins(survey, "A", "B")
    cells["B"] = cells["B"] | {"word-01": "".join(chooser.choices("ptkqʘǀʙɬʟmnaeiouɶʉ", k=200))}
    assert measure(cells)["A", "B"] < 5 / 80


@pytest.mark.parametrize("changed", [0, 0.05])
def test_near_copies_of_a_site_hardly_move_the_others(survey, changed):
    chooser, sites = random.Random(0), list(survey)
    copies = {
        f"speaker {number}": {
            item: survey[chooser.choice(sites) if chooser.random() < changed else "site-01"][item]
            for item in survey["site-01"]
        }
        for number in range(15)
    }
    assert (
        np.abs(measure(survey | copies).select(sites).values - measure(survey).values).max() < 0.04
    )


def many_variants(count):
    return [a + b + c + d for a in "ptkmnslr" for b in "aeiou" for c in "bdfzv" for d in "ai"][
        :count
    ]


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@pytest.mark.parametrize("count", [12, 40, 399])
def test_one_more_variant_among_many_is_a_small_difference(count):
    forms = many_variants(400)
    random.Random(0).shuffle(forms)
    cells = {"A": forms[:count], "B": forms[: count + 1], "C": ["ʃuxə"], "D": ["jɔŋ"]}
    assert (
        0
        < measure({site: {"x": cell} for site, cell in cells.items()})["A", "B"]
        < 2 / count + 0.02
    )


def test_rare_variants_count_in_proportion(survey):
    names = {f"{rare} in 200": ["pata"] * (200 - rare) + ["kolu"] * rare for rare in (0, 2, 10, 50)}
    others = dict.fromkeys(list(survey)[:20], "kolu")
    matrix = measure(with_words(twins(survey, *names), {"x": ("pata", others | names)}))
    none, *distances = (matrix["0 in 200", name] for name in names)
    assert none == 0
    assert distances[2] - distances[1] == pytest.approx(5 * (distances[1] - distances[0]), rel=0.05)


@pytest.fixture(scope="module")
def yardstick(shared):
    spec = importlib.util.spec_from_file_location("yardstick", shared / "yardstick.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def default_on(folder):
    matrix = nd.distances(nd.read_atlas(folder / "forms.tsv"))
    return matrix.labels, matrix.values


def test_the_headline_holds_on_the_real_atlases(shared, yardstick):
    ratios, separations = {}, []
    for folder in sorted((shared / "atlases").iterdir()):
        places, groups = (
            read(folder / "sites.tsv")
            for read in (yardstick.read_coordinates, yardstick.read_groups)
        )
        ours = default_on(folder)
        ratios[folder.name] = yardstick.score(*ours, places)[0] / LEVENSHTEIN[folder.name]
        if len(set(groups.values())) > 1:
            separations.append(yardstick.group_separation(*ours, groups))
    assert np.exp(np.log(list(ratios.values())).mean()) < 0.85
    assert max(ratios.values()) < 1
    assert (ratios["bantu"] * ratios["hindukush"] * ratios["monpa"]) ** (1 / 3) < 0.95
    assert np.mean(separations) > 0.9


def test_the_headline_holds_for_listeners(shared, yardstick):
    accents, chinese = shared / "judged" / "accents", shared / "judged" / "chinese"
    natives = [
        site for site, is_native in yardstick.rows_of(accents / "sites.tsv") if is_native == "1"
    ]
    ratings = {site: float(value) for site, value in yardstick.rows_of(accents / "ratings.tsv")[1:]}
    pearson, spearman = yardstick.accent_agreement(*default_on(accents), natives, ratings)
    assert pearson > 0.86
    assert spearman > 0.82
    ours = default_on(chinese)
    assert np.mean([yardstick.listener_agreement(*ours, p) for p in chinese.glob("*-*.tsv")]) > 0.78
