"""What holds for all the generators that byte compressors read."""

import json
import random

import attrs
import pytest
from scipy.stats import spearmanr

import ncdialect as nd

ATLAS = nd.simulate_atlas(6, 40, seed=1, variants=0.3)
TOKENS = random.Random(0).choices([*ATLAS.items, "and", "the"], k=600)
GENERATORS = {
    "word list": nd.WordListGenerator(),
    "permutation": nd.PermutationGenerator(max_orders=24),
    "equal room": nd.PermutationGenerator(max_orders=24, equal_room=True),
    "corpus": nd.CorpusGenerator(iter(TOKENS)),
    "frequencies": nd.CorpusGenerator(frequencies={w: n for n, w in enumerate(ATLAS.items, 1)}),
    "equal frequencies": nd.CorpusGenerator(),
}


@pytest.fixture(params=GENERATORS)
def generator(request):
    return GENERATORS[request.param]


@pytest.mark.parametrize("encoding", ["transcribed", "segment", "features"])
def test_texts_do_not_depend_on_the_order_of_rows(generator, encoding):
    generator = attrs.evolve(generator, encoding=encoding)
    records = ATLAS.to_records()
    random.Random(1).shuffle(records)
    assert dict(generator.generate(nd.Atlas.from_records(records))) == dict(
        generator.generate(ATLAS)
    )


def test_a_text_does_not_depend_on_the_other_sites(generator):
    alone = generator.generate(ATLAS.select(sites=["site-2"]))
    assert alone["site-2"] == generator.generate(ATLAS)["site-2"]


def test_a_copy_with_gaps_is_as_close_as_a_full_copy(generator):
    own = [row for row in ATLAS.to_records() if row["site"] == "site-1"]
    blanked = set(random.Random(2).sample(ATLAS.items, 12))
    atlas = nd.Atlas.from_records(
        ATLAS.to_records()
        + [row | {"site": "copy"} for row in own]
        + [row | {"site": "gappy"} for row in own if row["item"] not in blanked]
    )
    texts = generator.generate(atlas)
    first, second = texts.pair("site-1", "gappy")
    assert first == second != texts["site-1"]
    matrix = nd.DistanceEngine().matrix(texts)
    assert matrix["site-1", "gappy"] < matrix["site-1", "copy"] + 0.02 < 0.1


def test_every_variant_counts(generator):
    cells = dict.fromkeys(ATLAS.items, "pata")
    varied = {item: ["pata", "kiku"] for item in ATLAS.items}
    texts = attrs.evolve(generator, encoding="transcribed").generate(
        nd.Atlas.from_dict({"a": cells, "b": varied})
    )
    assert b"kiku" not in texts["a"]
    assert b"kiku" in texts["b"]
    assert b"pata" in texts["b"]


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@pytest.mark.parametrize("compressor", ["zlib", "bz2", "lzma", "zstd", "brotli", "ppmd"])
def test_every_byte_compressor_finds_the_near_site(generator, compressor):
    own = ATLAS.select(sites=["site-1"]).to_records()
    near = [row | {"site": "near"} for row in own]
    near[0]["form"] = "pata"
    atlas = nd.Atlas.from_records(ATLAS.select(sites=ATLAS.sites[:2]).to_records() + near)
    matrix = nd.distances(atlas, generator, compressor, workers=1)
    assert matrix["site-1", "near"] < matrix["site-1", "site-2"]


def test_settings_are_plain_and_sources_are_passed_on(generator, tmp_path):
    path = tmp_path / "forms.tsv"
    nd.write_atlas(ATLAS, path)
    atlas = nd.read_atlas(path)
    texts = generator.generate(atlas)
    assert json.loads(json.dumps(texts.settings)) == texts.settings
    assert texts.settings["encoding"] == {"name": "segment"}
    assert texts.sources == atlas.sources != ()


def test_a_large_run_is_refused_with_its_size(generator):
    size = sum(map(len, generator.generate(ATLAS).values()))
    with pytest.raises(nd.LimitError, match="max_bytes is 100") as refusal:
        attrs.evolve(generator, max_bytes=100).generate(ATLAS)
    stated = int(str(refusal.value).split()[4].replace(",", ""))
    assert stated == pytest.approx(size, rel=0.01)


def test_only_an_atlas_is_taken(generator):
    with pytest.raises(nd.InputError, match="needs an Atlas"):
        generator.generate("forms.tsv")


def test_a_word_list_is_sorted_and_keeps_repeats_in_lowest_terms():
    atlas = nd.Atlas.from_dict({"a": {"two": ["ki", "ka", "ki"] * 2, "one": ["pa", "pa"]}})
    assert nd.WordListGenerator("transcribed").generate(atlas)["a"] == b"pa ka ki ki "


def test_a_generator_brings_its_compressor_unless_one_is_named(generator):
    expected = ("lzma", 6) if isinstance(generator, nd.WordListGenerator) else ("zstd", 9)
    own, named = (nd.fit(ATLAS, generator, name).compressor for name in (None, "zlib"))
    assert (own.name, own.level) == expected
    assert named.name == "zlib"


@pytest.mark.filterwarnings("ignore:The distances are saturated")
@pytest.mark.parametrize("name", ["bantu", "chinese", "hindukush", "swiss-french"])
def test_corpus_texts_of_a_varied_atlas_rank_pairs_like_levenshtein(shared, name):
    atlas = nd.read_atlas(shared / "atlases" / name / "forms.tsv").select(min_site_coverage=0.5)
    atlas = atlas.select(random.Random(0).sample(sorted(atlas.sites), 14))
    corpus, plain = nd.distances(atlas, nd.CorpusGenerator()), nd.levenshtein(atlas)
    assert spearmanr(corpus.to_condensed(), plain.to_condensed()).statistic > 0.3
