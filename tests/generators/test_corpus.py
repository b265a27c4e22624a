import gc
import gzip
import random
import re
import tracemalloc
import unicodedata
import warnings
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect.generators import corpora
from ncdialect.generators.frequencies import apportion
from ncdialect.generators.matching import find_items, fold

ATLAS = nd.Atlas.from_dict(
    {
        "west": {"вода": "voda", "хляб": "lep", "майка": "mama"},
        "east": {"вода": "vuda", "хляб": "ljap"},
    }
)
TEXT = "„Вода!“ каза МАЙКА,хляб—и\r\nвода... водата\tхляб"


def written(corpus=None, site="west", atlas=ATLAS, **options):
    generator = nd.CorpusGenerator(corpus, encoding="transcribed", **options)
    return generator.generate(atlas)[site].decode().split()


def test_listed_words_are_replaced_in_corpus_order():
    assert written(TEXT.split()) == ["voda", "mama", "lep", "voda", "lep"]
    assert written(TEXT.split(), "east") == ["vuda", "ljap", "vuda", "ljap"]


def test_a_path_may_start_at_the_home_folder(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "a.txt").write_text("вода 3", "utf-8")
    with pytest.warns(nd.NcdialectWarning, match="never found"):
        assert written("~/a.txt") == written(["~/a.txt"]) == ["voda"]
    assert nd.CorpusGenerator(frequencies="~/a.txt", n_tokens=3).counts(ATLAS)["вода"] == 3


def test_files_give_the_same_as_tokens(tmp_path):
    plain, packed = tmp_path / "a.txt", tmp_path / "b.dat"
    plain.write_text(unicodedata.normalize("NFD", TEXT), "utf-8-sig")
    packed.write_bytes(gzip.compress(TEXT.encode()))
    once = written(TEXT.split())
    assert written(plain) == written(str(packed)) == once
    assert written([plain, packed]) == written([str(plain), str(packed)]) == once * 2
    assert written(tmp_path.iterdir()) == once * 2
    with plain.open(encoding="utf-8") as lines:
        assert written(lines) == once
    assert [s.path for s in nd.CorpusGenerator(plain).generate(ATLAS).sources] == [plain]


def test_an_iterator_can_be_used_again_and_leaves_no_file():
    generator = nd.CorpusGenerator(iter(TEXT.split()))
    assert dict(generator.generate(ATLAS)) == dict(generator.generate(ATLAS))
    (spool,) = generator.corpus.paths
    del generator
    gc.collect()
    assert not spool.exists()


@pytest.mark.parametrize("chunk", [24, 25, 31, 1000])
def test_phrases_are_found_across_chunks(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(corpora, "_CHUNK_BYTES", chunk)
    text = " ".join(random.Random(0).choices(["a", "Little", "ways,", "très"], k=3000))
    (tmp_path / "c.txt").write_text(text, "utf-8")
    items = ["a little ways", "little ways", "très", "ways a"]
    atlas = nd.Atlas.from_dict({"site": dict.fromkeys(items, "pa")})
    bare = text.lower().replace(",", "")
    expected = {item: len(re.findall(rf"\b{item}\b", bare)) for item in items}
    assert nd.CorpusGenerator(tmp_path / "c.txt").counts(atlas) == expected


@given(st.text("aAsSßéÉe\u0301İi -'.,\n\0가\u1100\u1161𐐀", max_size=80), st.data())
def test_the_array_matcher_agrees_with_folding_word_by_word(text, data):
    words = fold(text)
    items = data.draw(st.lists(st.sampled_from([*words, "a", "ss"]), min_size=1, unique=True))
    found = np.concatenate(list(find_items([text], items, {})))
    assert [items[item] for item in found] == [word for word in words if word in items]


def test_a_file_is_streamed(tmp_path):
    path = tmp_path / "large.txt"
    path.write_text((TEXT + " непротивоконституционствувателствувайте" * 100 + " ") * 6000, "utf-8")
    tracemalloc.start()
    counts = nd.CorpusGenerator(path).counts(ATLAS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert counts["вода"] == 12_000
    assert peak < path.stat().st_size / 3


def test_spellings_may_be_several_or_shared():
    spellings = {"вода": ["water", "Waters"], "хляб": "don't", "майка": "water"}
    generator = nd.CorpusGenerator(["water", "waters", "DON’T", "don", "вода"], spellings=spellings)
    assert generator.counts(ATLAS) == {"вода": 2, "майка": 1, "хляб": 1}


def test_items_never_found_are_reported_and_not_shared():
    generator = nd.CorpusGenerator(["вода"] * 3)
    counts = generator.counts(ATLAS)
    assert counts == {"вода": 3, "майка": 0, "хляб": 0}
    assert counts.never_found == ("майка", "хляб")
    assert "never found: 'майка', 'хляб'" in repr(counts)
    with pytest.warns(nd.NcdialectWarning, match="2 of 3 items were never found"):
        texts = generator.generate(ATLAS)
    assert texts.settings["counts"] == counts
    assert texts.present.sum(axis=1).tolist() == [1, 1]


def test_a_frequency_list_gives_a_seeded_text_without_cycles():
    options = {"frequencies": {"Вода": 30, "вода": 30, "хляб": 30, "майка": 10}, "n_tokens": 500}
    text = written(**options)
    assert Counter(text) == {"voda": 300, "lep": 150, "mama": 50}
    assert all(text[period:] != text[:-period] for period in range(1, 250))
    assert written(**options) == text != written(**options, seed=1)
    assert Counter(written()) == {"voda": 20, "lep": 20, "mama": 20}


def test_the_cache_tells_texts_apart_by_their_items(tmp_path):
    """The same bytes from other items must not get each other's sizes on a cut."""
    cells = {"one": "pataka", "two": "pataka"}
    atlas = nd.Atlas.from_dict({"a": cells, "b": {"one": "pataku"}})
    engine = nd.DistanceEngine(cache=tmp_path / "sizes.db")
    for tokens in ["one"] * 40 + ["two"], ["one"] + ["two"] * 40:
        texts = nd.CorpusGenerator(tokens).generate(atlas)
        with warnings.catch_warnings(action="ignore", category=nd.NcdialectWarning):
            assert engine.matrix(texts) == nd.DistanceEngine().matrix(texts)


def test_variants_share_tokens_by_their_frequency():
    atlas = nd.Atlas.from_dict({"west": {"one": ["pa", "ki", "pa", "pa"]}})
    assert Counter(written(atlas=atlas, n_tokens=4000))["pa"] == pytest.approx(3000, rel=0.03)


@given(st.lists(st.integers(0, 10**7), min_size=1, max_size=30).filter(any), st.integers(30, 10**6))
def test_apportioning_keeps_the_total_and_every_item(frequencies, tokens):
    frequencies = np.array(frequencies, float)
    counts = apportion(frequencies, tokens)
    quotas = frequencies / frequencies.sum() * tokens
    assert counts.sum() == tokens
    assert ((counts > 0) == (frequencies > 0)).all()
    assert np.abs(counts - quotas).max() <= 1 + ((quotas > 0) & (counts == 1)).sum()


@pytest.mark.parametrize(
    "content",
    [
        "вода 6\nхляб 3\nмайка 1\n, 99\n",
        "Counts\n\nword,count\r\nвода,6\r\nхляб,3\r\nмайка,1\r\n,,\r\n",
        '"вода";"6.0"\n"хляб";"3"\n"майка";"1"\n',
        "   6 вода\n   3 хляб\n   1 майка\n 7 2005\n",
        'Rank\tWord\tFreq\tNote\n1\t"\t9\n2\tвода\t6\t\n3\tхляб\t3\tx\n4\tмайка\t1\n',
        "вода;0,6\nхляб;0,3\nмайка;0,1\n",
        "вода\t1.200.000\nхляб\t600.000\nмайка\t200 000\n",
        "Table 1.\n6, вода\n3, хляб\n1, майка\n",
        "2005\t8\nвода\t6\nхляб\t3\nмайка\t1",
    ],
)
def test_frequency_files_in_their_usual_layouts(tmp_path, content):
    (tmp_path / "f.txt").write_bytes(content.encode())
    counts = nd.CorpusGenerator(frequencies=tmp_path / "f.txt", n_tokens=10).counts(ATLAS)
    assert counts == {"вода": 6, "хляб": 3, "майка": 1}


@pytest.mark.parametrize("line", ["хляб 1,234", "хляб 1 234", "2\tхляб\t30", "хляб", "хляб -3"])
def test_an_ambiguous_count_names_its_line(tmp_path, line):
    (tmp_path / "f.txt").write_text(f"вода 6\n{line}\n", "utf-8")
    with pytest.raises(nd.InputError, match="line 2"):
        nd.CorpusGenerator(frequencies=tmp_path / "f.txt")


def test_a_comma_between_cells_is_not_taken_for_a_decimal(tmp_path):
    (tmp_path / "f.txt").write_text("вода,6\nхляб 66,5\n", "utf-8")
    with pytest.raises(nd.InputError, match="line 2"):
        nd.CorpusGenerator(frequencies=tmp_path / "f.txt")


def test_points_that_may_separate_thousands_are_refused(tmp_path):
    (tmp_path / "f.txt").write_text("вода;6.000\nхляб;500\n", "utf-8")
    with pytest.raises(nd.InputError, match="may be a decimal or thousands"):
        nd.CorpusGenerator(frequencies=tmp_path / "f.txt")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"corpus": ["water"]}, "None of the atlas's items"),
        ({"corpus": []}, "None of the atlas's items"),
        ({"frequencies": {"water": 1}}, "None of the atlas's items"),
        ({"corpus": TEXT * 50}, "pass its tokens"),
        ({"corpus": [1, 2]}, "must be strings"),
        ({"corpus": {"вода": 3}}, "frequencies="),
        ({"corpus": ["вода"], "n_tokens": 5}, "not both"),
        ({"frequencies": {"вода": -1}}, "0 or more"),
        ({"frequencies": "absent.txt"}, "Cannot read absent.txt"),
        ({"n_tokens": 2}, "3 items need a token each"),
        ({"n_tokens": 10**12}, "lower n_tokens"),
        ({"corpus": ["water"], "spellings": {"water": "вода"}}, "none of its keys"),
    ],
)
def test_bad_input_names_the_remedy(options, message):
    with pytest.raises(nd.InputError, match=message):
        nd.CorpusGenerator(**options).generate(ATLAS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.encode("cp1251"), "not UTF-8"),
        (TEXT.encode("utf-16"), "not UTF-8"),
        (gzip.compress(TEXT.encode())[:-12], "Cannot read"),
        (b"a" * (1 << 20), "no spaces"),
    ],
    ids=["cp1251", "utf-16", "cut gzip", "no spaces"],
)
def test_an_unreadable_corpus_is_refused(tmp_path, content, message):
    (tmp_path / "c.txt").write_bytes(content)
    with pytest.raises(nd.InputError, match=message):
        written(tmp_path / "c.txt")


def test_counts_on_real_text_match_a_regular_expression(shared):
    atlas = nd.read_atlas(shared / "atlases/bulgarian/forms.tsv")
    path = shared / "corpora/bulgarian-text.txt"
    words = Counter(re.findall(r"\w+(?:-\w+)*", path.read_text("utf-8").lower()))
    counts = nd.CorpusGenerator(path).counts(atlas)
    assert counts == {item: words[item] for item in atlas.items}
    weighted = nd.AlignedGenerator(frequencies=counts).generate(atlas.select(atlas.sites[:3]))
    assert weighted.parts[weighted.weights.argmax()] == next(iter(counts))


@pytest.mark.parametrize("text", ["word,count\nwater,about 12\n", "water\tNOUN\t12\n"])
def test_another_cell_does_not_become_part_of_a_listed_word(tmp_path, text):
    path = tmp_path / "counts.txt"
    path.write_text(text)
    with pytest.raises(nd.InputError, match="cannot be read"):
        nd.CorpusGenerator(frequencies=path)
