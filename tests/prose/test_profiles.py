"""The method for running texts."""

import importlib.util
import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect.methods.prose.compressor import written
from ncdialect.testing import check_compressor

pytestmark = pytest.mark.filterwarnings("ignore:.*too few to place")


@pytest.fixture(scope="module")
def simulated_texts():
    return nd.simulate_texts(12, 1500)


@pytest.fixture(scope="module")
def texts(simulated_texts):
    return simulated_texts[0]


@pytest.fixture(scope="module")
def story():
    """One simulated story of 30,000 characters, and the same after one sound change."""
    text = nd.simulate_texts(1, 5000, seed=1)[0]["site-1"].decode()
    return text, text.replace("e", "i")


@pytest.fixture(scope="module")
def yardstick(shared):
    spec = importlib.util.spec_from_file_location("yardstick", shared / "yardstick.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def test_texts_part_by_dialect_and_not_by_length(story):
    six = {f"{d} {n}": t[:n] for d, t in zip("ab", story, strict=True) for n in (1500, 6000, 24000)}
    analysis = nd.analyse(six, groups=2)
    assert analysis.members(1) == ["a 1500", "a 24000", "a 6000"]
    with pytest.warns(nd.NcdialectWarning, match="times as long"):
        nd.distances(six, compressor="zstd")


@pytest.mark.parametrize("length", [3000, 9000, 24000])
def test_a_text_is_nearer_to_its_own_third_than_to_another_dialect(story, length):
    own, other = (text[:length] for text in story)
    matrix = nd.distances({"whole": own, "third": own[: length // 3], "other": other})
    assert matrix["whole", "third"] < matrix["whole", "other"]


def test_two_texts_are_graded_and_a_copy_is_near(story):
    own, other = story
    mixed = own[:20000] + other[20000:]
    apart = [nd.distances({"a": own, "b": text})["a", "b"] for text in (own, mixed, other)]
    assert apart[0] < 0.02 < apart[1] < apart[2] < 1


def test_case_punctuation_and_order_make_no_difference(texts):
    rng = random.Random(0)

    def dressed(word):
        return rng.choice(
            [word, word.capitalize(), f"«{word}»,", f"{word}…", f"{word} –", f"({word})"]
        )

    typed = {
        site: " ".join(map(dressed, texts[site].decode().split()))
        for site in reversed(texts.labels)
    }
    assert nd.distances(typed) == nd.distances(texts)


@pytest.mark.parametrize("mark", ["ː", "ʰ", "ˈ", "\u0303", "˥", "ʼ", "˞"])
def test_ipa_marks_make_a_difference(story, mark):
    own = story[0][:6000]
    matrix = nd.distances({"a": own, "b": own, "c": own.replace("o", f"o{mark}")})
    assert matrix["a", "c"] > matrix["a", "b"] + 0.2


@pytest.mark.parametrize("first", [0x4E00, 0x0E01, 0x0250], ids=["Han", "Thai", "IPA"])
def test_scripts_without_spaces(first):
    rng, size = random.Random(0), 2000 if first == 0x4E00 else 40
    words = ["".join(chr(first + rng.randrange(size)) for _ in range(3)) for _ in range(330)]
    dialects = {"a": words[:300], "b": words[300:] + words[30:300]}
    zipf = [1 / rank for rank in range(1, 301)]
    texts = {
        f"{d}{n}": "".join(rng.choices(own, zipf, k=n))
        for d, own in dialects.items()
        for n in (500, 2000, 8000)
    }
    assert nd.analyse(texts, groups=2).members(1) == ["a2000", "a500", "a8000"]
    spaced = {
        site: "，".join(text[at : at + 50] for at in range(0, len(text), 50))
        for site, text in texts.items()
    }
    assert nd.distances(spaced) == nd.distances(texts)
    assert nd.Transcripts.of(texts).rates(words[0])["b8000"] < 1


@given(st.lists(st.text("abÅéˈ ,.-\n\xa0'", min_size=1), min_size=1, max_size=4))
def test_words_are_those_of_a_plain_split(texts):
    texts = [f"{text} x" for text in texts]
    words = nd.Transcripts.of(dict(zip("wxyz", texts, strict=False))).in_units(0)
    plain = [
        t.lower().replace("'", "").translate(str.maketrans(",.-", "   ")).split() for t in texts
    ]
    assert [words.join(row, [1]).decode().split() for row in range(len(texts))] == plain


def test_the_sizes_are_those_of_a_complete_code():
    """By Kraft's theorem, lengths whose probabilities add up to 1 belong to a real code."""
    size = nd.get_compressor("profile").compressed_size
    every = [written(np.array(numbers)) for numbers in product(range(-12, 13), repeat=2)]
    before = written(np.array([3, -2]))
    assert sum(2 ** (-8 * size(text)) for text in every) == pytest.approx(1)
    assert sum(2 ** (-8 * (size(before + text) - size(before))) for text in every) == pytest.approx(
        1
    )


def test_the_compressor_conforms():
    passed = {row.check for row in check_compressor("profile") if row.result == "passed"}
    assert passed >= {"sees a copy", "all pairs", "costs"}


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
def test_what_is_not_prose_goes_to_zstd(simulated):
    rng = random.Random(0)
    for others in (
        {name: "".join(rng.choices("ACGT", k=900)) for name in "abc"},
        {name: "".join(rng.choices("ACDEFGHIKLMNPQRSTVWY", k=900)) for name in "abc"},
        {name: rng.randbytes(900) for name in "abc"},
        {name: " ".join(str(rng.random()) for _ in range(90)) for name in "abc"},
        nd.WordListGenerator("transcribed").generate(simulated),
    ):
        assert nd.analyse(others).matrix == nd.DistanceEngine("zstd").matrix(others)


def test_a_byte_compressor_says_when_texts_are_too_short():
    with pytest.warns(nd.NcdialectWarning) as caught:
        nd.distances({"a": "eg veit ikkje", "b": "jeg vet ikke"}, compressor="zstd")
    assert any("near copy from a stranger" in str(warning.message) for warning in caught)


def test_a_saved_model_places_a_new_text(texts, tmp_path):
    marked = {site: f"A: [laughs] {text.decode()}" for site, text in texts.items()}
    old = nd.Transcripts.of(marked).subset(texts.labels[1:]).without(nd.TRANSCRIPTION_MARKS)
    model = nd.load_model(nd.fit(old).save(tmp_path / "model"))
    assert model.distances() == nd.distances(texts.subset(texts.labels[1:]))
    placed = model.distances_from({"again": marked["site-02"], "new": marked["site-01"]})
    assert placed["again", "site-05"] == model.distances()["site-02", "site-05"]
    assert placed.nearest("new", 1)[0][0] == nd.distances(texts).nearest("site-01", 1)[0][0]


def test_a_planted_word_explains_a_pair_and_a_group(texts):
    east = texts.labels[:4]
    said = {site: text + b" ikkje" * 150 * (site in east) for site, text in texts.items()}
    best = nd.explain_group(said, east).words[0]
    assert (best.item, best.outside, best.sites) == ("ikkje", 0, 4)
    assert (
        best.inside
        == pytest.approx(1000 * 150 / 1650)
        == nd.Transcripts.of(said).rates("Ikkje")[east[0]]
    )
    pair = nd.explain_pair(said | {"before": texts[east[0]]}, east[0], "before")
    assert pair.words[0].item == "ikkje"
    assert sum(row.share for row in (*pair.words, *pair.sounds)) == pytest.approx(1)


def test_a_resample_is_the_text_of_the_drawn_stretches(texts):
    times = np.random.default_rng(0).multinomial(20, np.full(20, 0.05), len(texts))
    plain = {
        site: b" ".join(np.repeat(np.reshape(text.split(), (20, -1)), own, axis=0).ravel())
        for (site, text), own in zip(texts.items(), times, strict=True)
    }
    assert dict(texts.drawn(times)) == plain
    assert nd.distances(texts.drawn(times)) == nd.distances(plain)


def test_texts_get_a_bootstrap_and_a_comparison(simulated_texts):
    texts, sites = simulated_texts
    result = nd.bootstrap(texts, 10, groups=4)
    assert (result.settings["of"], result.groups) == (
        "stretches",
        nd.analyse(texts, groups=4).groups,
    )
    assert nd.expert_agreement(nd.distances(texts), sites).nearest_neighbour == 1
    delta, own = nd.compare(texts, sites=sites, replicates=4)
    assert (delta.method, own.method) == ("cosine_delta", "profile + profile")
    assert own.scores["reliability"] > 0.9
    assert own.differences["local_incoherence"].value == pytest.approx(
        own.scores["local_incoherence"] - nd.local_incoherence(nd.cosine_delta(texts), sites)
    )


def test_cosine_delta_is_the_yardsticks(texts, yardstick):
    expected = yardstick.cosine_delta([text.decode() for text in texts.values()], most=10**6)
    assert nd.cosine_delta(texts, 10**6).values == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", [None, 0, 11])
def test_norwegian_speech_beats_cosine_delta(shared, yardstick, seed):
    read = nd.read_texts(shared / "texts" / "norwegian")
    sites = nd.read_sites(shared / "texts" / "norwegian-sites.tsv")
    names, texts = list(read), [text.decode() for text in read.values()]
    texts = texts if seed is None else yardstick.cut_unequally(texts, seed)
    own, delta = (
        nd.distances(dict(zip(names, texts, strict=True))).values,
        yardstick.cosine_delta(texts),
    )
    incoherence = [yardstick.score(names, v, sites.coordinates)[0] for v in (own, delta)]
    separation = [yardstick.group_separation(names, v, sites.groups) for v in (own, delta)]
    assert incoherence[0] <= 0.9 * incoherence[1]
    assert separation[0] >= separation[1]
    upper, logs = np.triu_indices(len(texts), 1), np.log(list(map(len, texts)))
    assert np.corrcoef(own[upper], abs(logs[:, None] - logs)[upper])[0, 1] < 0.15


def test_times_beside_the_words_change_nothing(texts):
    def timed(text):
        words = text.decode().split()
        lines = (" ".join(words[at : at + 3]) for at in range(0, len(words), 3))
        return "".join(
            f"{n}\n00:0{n},250 --> 00:0{n},750\n{line}\n" for n, line in enumerate(lines)
        )

    assert nd.distances({site: timed(text) for site, text in texts.items()}) == nd.distances(texts)


def test_samples_of_one_text_are_said_to_be_so(story):
    rng, words = random.Random(0), story[0].split()
    with pytest.warns(nd.NcdialectWarning, match="samples of one text"):
        nd.distances({str(n): " ".join(rng.choices(words, k=2000)) for n in range(5)})


def test_profiles_too_large_for_single_precision_are_sized_exactly():
    numbers = np.random.default_rng(0).integers(-30_000, 30_000, (2, 50))
    x, y = map(written, numbers)
    compressor = nd.get_compressor("profile")
    joint = nd.DistanceEngine(compressor).sizes({"x": x, "y": y}).joint["x", "y"]
    both_orders = compressor.compressed_size(x + y) + compressor.compressed_size(y + x)
    assert joint == pytest.approx(both_orders / 2, rel=1e-12)


def test_marks_are_not_dropped_from_bytes_that_are_no_utf8():
    with pytest.raises(nd.InputError, match="must be UTF-8"):
        nd.Transcripts.of({"Oslo": "blå [ler]".encode("latin-1")}).without(r"\[ler]")
