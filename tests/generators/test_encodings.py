import json
from itertools import pairwise, product

import pytest

import ncdialect as nd
from ncdialect.phonetics.features import chart


def text(form, encoding, notation="ipa"):
    atlas = nd.Atlas.from_dict({"site": {"item": form}}, notation=notation)
    return nd.WordListGenerator(encoding).generate(atlas)["site"][:-1]


def shown(form, **options):
    return text(form, nd.get_encoding("transcribed", **options)).decode()


def test_common_segments_take_one_byte():
    assert len(text("t͡ʃiˈrɛʃa", "segment")) == 6


@pytest.mark.parametrize("encoding", ["transcribed", "segment", "features"])
def test_thousands_of_segments_stay_distinct(encoding):
    marks = product(["", "ʲ", "ʰ", "\u0325", "\u032a"], ["", "ː", "ˑ", "˔", "ʷ", "ˠ"])
    forms = [letter + a + b for a, b in marks for letter in [*chart(), "ж", "ш", "t͡s"]]
    atlas = nd.Atlas.from_dict({form: {"item": form} for form in forms})
    texts = nd.WordListGenerator(encoding).generate(atlas)
    assert len(set(texts.values())) == len(atlas.sounds.inventory) == len(forms) > 3000


def test_no_symbol_starts_another_however_many_there_are():
    atlas = nd.Atlas.from_dict(
        {"site": {str(n): f"form {n}" for n in range(30_000)}}, notation="categorical"
    )
    codes = sorted(nd.WordListGenerator().generate(atlas)["site"].split(b" ")[:-1])
    assert len(codes) == 30_000
    assert not any(b.startswith(a) for a, b in pairwise(codes))


@pytest.mark.parametrize(
    ("plain", "marked"), ["pb", "sz", "iy", ("t", "tʲ"), ("a", "aː"), ("a", "ˈa")]
)
def test_a_related_sound_is_the_plain_one_and_a_star(plain, marked):
    assert text(marked, "features")[:-1] == text(plain, "features")


def test_features_follow_the_chart():
    describe = nd.get_encoding("features").describe
    assert describe("ɡʲ") == {
        "manner": "stop",
        "place": "velar",
        "voicing": "voiced",
        "palatalisation": "ʲ",
    }
    assert describe("ˈɛ") == {"height": "open-mid", "backness": "front", "stress": "ˈ"}
    assert describe("⁵¹") == {"tone": "⁵¹"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"hide": "stress"}, "bʲaːd͡ʒo⁵¹"),
        ({"hide": ["palatalisation", "length", "tones"]}, "ˈbad͡ʒo"),
        ({"hide": "voicing"}, "ˈpʲaːt͡ʃo⁵¹"),
        ({"hide": "height"}, "ˈbʲiːd͡ʒu⁵¹"),
        ({"keep": "vowels"}, "aːo"),
        ({"keep": ["vowels", "height"]}, "ae"),
        ({"table": {"b": "p*", "a": "V", "d͡ʒ": ""}}, "ˈp*ʲVːo⁵¹"),
        ({"table": {"bʲ": "B"}, "hide": "stress"}, "Baːd͡ʒo⁵¹"),
        ({"table": {"bʲ": "B"}}, "ˈBaːd͡ʒo⁵¹"),
    ],
)
def test_hiding_and_tables(options, expected):
    assert shown("ˈbʲaːd͡ʒo51", **options) == expected


@pytest.mark.parametrize("name", ["segment", "features"])
def test_a_hidden_feature_makes_no_difference(name):
    blind = nd.get_encoding(name, hide=["voicing", "stress"])
    assert text("ˈbad͡za", blind) == text("paˈt͡sa", blind) != text("kat͡sa", blind)
    assert text("ˈbad͡za", name) != text("baˈd͡za", name)
    assert text("ˈbad͡za", name) == text("bˈad͡za", name)


def test_a_table_of_features_can_be_hidden_from_and_rebuilt():
    table = {"g": {"back": 1, "voice": 1}, "k": {"back": 1, "voice": 0}}
    encoding = nd.get_encoding("features", table=table, hide=["voice", "length"])
    assert text("ɡːa", encoding) == text("ka", encoding) != text("kʲa", encoding)
    assert nd.get_encoding(**json.loads(json.dumps(encoding.settings))) == encoding


def test_remarks_are_neither_features_nor_symbols(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("Notes,Segment,voice\nchecked,b,V\n,p,U\n")
    assert nd.get_encoding("features", table=path).describe("b") == {"voice": "V"}
    assert nd.get_encoding("segment", table=path).describe("b") == {"segment": "V"}
    path.write_text("segment,symbol\n")
    with pytest.raises(nd.InputError, match="has no table"):
        nd.get_encoding("segment", table=path)


@pytest.mark.parametrize("separator", "\t,;")
def test_tables_are_read_from_files(tmp_path, separator):
    path = tmp_path / "table.txt"
    path.write_text("My table\n\nb p*\nh\n".replace("b ", "b" + separator) + separator * 2)
    assert shown("baha", table=path) == "p*aa"
    path.write_text("segment place voice\np lip\nb lip +\n".replace(" ", separator))
    describe = nd.get_encoding("features", table=path).describe
    assert (describe("p"), describe("b")) == ({"place": "lip"}, {"place": "lip", "voice": "+"})
    with pytest.raises(nd.InputError, match="does not fit"):
        nd.get_encoding("segment", table=path)


def test_a_table_that_matches_nothing_warns():
    with pytest.warns(nd.NcdialectWarning, match="none of the table's sounds"):
        shown("ʃa", table={"S": "s"})


def test_categories_can_be_merged_but_have_no_features():
    merged = nd.get_encoding(table={"g": "x", "1": "x"})
    assert text("g", merged, "categorical") == text("1", merged, "categorical")
    with pytest.raises(nd.InputError, match="no phonetic features"):
        text("g", "features", "categorical")


def test_an_encoding_of_the_users_own():
    class Skeleton:
        @property
        def settings(self):
            return {"name": "skeleton"}

        def describe(self, segment):
            return {"segment": "V" if segment in "aiu" else "C"}

    assert text("pata", Skeleton()) == text("kiku", Skeleton()) != text("aki", Skeleton())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "feature"}, "Did you mean 'features'"),
        ({"hide": "palatalization"}, "Did you mean 'palatalisation'"),
        ({"name": 3}, "An encoding is one of"),
        ({"table": {"p": 1}}, "A table maps"),
        ({"table": {"p": {"voice": 0}}}, "needs get_encoding"),
        ({"keep": "tones"}, "hide every sound"),
    ],
)
def test_bad_settings_name_the_remedy(options, message):
    with pytest.raises(nd.NcdialectError, match=message):
        text("pa", nd.get_encoding(**options))
