import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from phonecodes import phonecodes

import ncdialect as nd
from ncdialect.phonetics.xsampa import looks_like_xsampa

XSAMPA = nd.Notation("xsampa")
SYMBOLS = [
    *"abdgzABCDEFGHIJKLMNOPQRSTUVWXYZ@{}&?123456789",
    "r\\",
    "s`",
    "J\\",
    "b_<",
    "r\\`",
    "@\\",
]
MARKS = ["", ":", ":\\", "_h", "_j", "_w", "~", "_0", "_r", "_o", "_X", "="]
FORMS = st.lists(
    st.tuples(st.sampled_from(SYMBOLS), st.sampled_from(MARKS)).map("".join), min_size=1
)


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ('t_Si"rESa', "t͡ʃ i ˈr ɛ ʃ a"),
        ("n_da", "n̪ a"),
        ("t_s_hb'{:", "t͡sʰ bʲ æː"),
        ("t-Sa_5_1", "t ʃ a ⁵¹"),
    ],
)
def test_xsampa(form, expected):
    assert nd.segment(form, "xsampa") == tuple(expected.split())


@given(FORMS.map("".join))
def test_xsampa_agrees_with_phonecodes_and_can_be_written_back(form):
    segments = nd.segment(form, XSAMPA)
    assert segments == nd.segment(phonecodes.xsampa2ipa(form))
    assert nd.segment("".join(map(XSAMPA.spell, segments)), XSAMPA) == segments


def test_given_segments_are_converted_but_not_split_again():
    atlas = nd.Atlas.from_records([("a", "x", "tSa_E", "tS a _ E")], notation="xsampa")
    assert atlas.segments("a", "x") == (("tʃ", "a", "_", "ɛ"),)


def test_a_symbol_that_xsampa_lacks_is_named():
    with pytest.raises(nd.InputError, match=r"'pəta' is not X-SAMPA, which has no 'ə'"):
        nd.segment("pəta", "xsampa")


def test_xsampa_is_recognised():
    assert looks_like_xsampa(["kIp@", "min", '"voda'])
    assert not looks_like_xsampa(["kɪpə", "kIp@"])
    assert not looks_like_xsampa(["Haus", "casa", "A", "1"])


def test_both_copies_of_the_dutch_atlas_give_one_matrix(shared):
    ipa = nd.read_atlas(shared / "formats/gabmap/Nederlands-ipa.txt")
    xsampa = nd.read_atlas(shared / "formats/gabmap/Nederlands-xsampa.txt", notation="xsampa")
    assert nd.distances(ipa) == nd.distances(xsampa)
    generator = nd.WordListGenerator()
    assert dict(generator.generate(ipa)) == dict(generator.generate(xsampa))


def test_a_profile_guides_the_segmenter():
    profile = nd.Notation(multigraphs=["{ə}", "dʒ"], replacements={"$": " "}, ignore="˂˃˄˅")
    assert nd.segment("ə$dʒʷɛ˃{ə˅}n", profile) == ("ə", " ", "dʒʷ", "ɛ", "{ə}", "n")
    assert nd.Notation(**json.loads(json.dumps(profile.settings))) == profile


def test_replacements_take_one_pass_and_leave_other_letters_whole():
    profile = nd.Notation(
        replacements={"c": "t͡s", "j": "ʒ", "y": "j", "sch": "ʃ"}, multigraphs="ch", ignore="\u0301"
    )
    for form in ("cyjschchčá", unicodedata.normalize("NFD", "cyjschchčá")):
        assert nd.segment(form, profile) == ("t͡s", "j", "ʒ", "ʃ", "ch", "c\u030c", "a")


def test_a_profile_comes_before_xsampa():
    profile = nd.Notation("xsampa", multigraphs=["tS"], ignore="$")
    assert nd.segment("tS$@", profile) == ("tʃ", "ə")


def test_categories_stay_distinct_single_symbols():
    forms = ["A", "a", "1", "¹", "2", "g", "ɡ", "ˈa", "bread roll", "bread", "pʰa", "pa", "+"]
    atlas = nd.Atlas.from_dict({f: {"item": f} for f in forms}, notation="categorical")
    assert [atlas.segments(form, "item") for form in forms] == [((form,),) for form in forms]
    for generator in nd.WordListGenerator(), nd.PermutationGenerator(), nd.AlignedGenerator():
        assert len(set(generator.generate(atlas).values())) == len(forms)


@pytest.mark.parametrize(
    "options",
    [
        {"name": "sampa"},
        {"multigraphs": [""]},
        {"multigraphs": 3},
        {"ignore": None},
        {"replacements": {"a": None}},
        {"replacements": "ab"},
        {"replacements": {"a": "\n"}},
        {"name": "categorical", "multigraphs": ["ab"]},
    ],
)
def test_a_bad_profile_is_refused(options):
    with pytest.raises(nd.NcdialectError):
        nd.Notation(**options)
