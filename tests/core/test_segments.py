import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.spellings import normalise

PHONETIC = st.text("aetsʃn ˈˌːʲʰᵐ⁵¹5⁻˥\u0361\u0303\u0329\u030açɫˀʷ₅", max_size=12)


@pytest.mark.parametrize(
    ("form", "segments"),
    [
        ("t͡ʃiˈrɛʃa", "t͡ʃ|i|ˈr|ɛ|ʃ|a"),
        ("\u0361ts", "\u0361t|s"),
        ("kaᵐba", "k|a|ᵐb|a"),
        ("kaⁿ", "k|aⁿ"),
        ("ˈkeˌke", "ˈk|e|ˌk|e"),
        ("ma⁵¹ma²¹⁻³⁵", "m|a|⁵¹|m|a|²¹⁻³⁵"),
        ("ˀda¹³ˀba", "ˀd|a|¹³|ˀb|a"),
        ("ʡa∂ tʲʰaː", "ʡ|a|∂| |tʲʰ|aː"),
        ("aˈ", "a|ˈ"),
        ("ma³ˀ⁵ta²¹ˀ", "m|a|³ˀ⁵|t|a|²¹ˀ"),
    ],
)
def test_hard_cases(form, segments):
    assert nd.segment(form) == tuple(segments.split("|"))


@pytest.mark.parametrize(
    "spellings",
    [
        ("ʦa", "t͡sa", "t͜sa"),
        ("ga", "ɡa"),
        ("ma⁵¹", "ma51", "ma˥˩"),
        ("a:", "aː"),
        ("ŋ̊", "ŋ̥"),
        ("a b", "a   b"),
        ("aɫ̩", "al̩ˠ", "alˠ̩", "al̴̩"),
        ("kʷʰa", "kʰʷa"),
        ("tʲːa", "tːʲa"),
        ("a\u0303\u0301ː", "a\u0301\u0303ː", "a\u0301ː\u0303"),
        ("ma⁵¹", "ma₅₁"),
        ("ma³ˀ⁵", "ma˧ˀ˥", "ma3ʔ5"),
    ],
)
def test_one_sound_has_one_spelling(spellings):
    assert len(set(map(nd.segment, spellings))) == 1


@pytest.mark.parametrize(
    "pair", [("a\u0301\u0300", "a\u0300\u0301"), ("aːᵊ", "aᵊː"), ("ˀda", "dˀa")]
)
def test_an_order_that_means_something_stays(pair):
    assert nd.segment(pair[0]) != nd.segment(pair[1])


@given(PHONETIC | st.text(max_size=12))
def test_no_character_is_lost(form):
    assert "".join(nd.segment(form)) == normalise(" ".join(form.split()))


@given(PHONETIC)
def test_composition_makes_no_difference(form):
    composed, decomposed = (unicodedata.normalize(kind, form) for kind in ("NFC", "NFD"))
    assert nd.segment(composed) == nd.segment(decomposed)


@given(st.lists(PHONETIC.filter(str.strip), min_size=1, max_size=6))
def test_an_atlas_segments_each_form_as_if_alone(forms):
    atlas = nd.Atlas.from_dict({"A": {"x": forms}})
    assert atlas.segments("A", "x") == tuple(map(nd.segment, forms))


def test_stress_moves_to_the_nucleus_of_its_own_word():
    typed = [["ˈs", "t", "a"], ["s", "t", "ˈa"], ["ˈv", "r̩", "x"], ["a", "ˈt"], ["a"]]
    moved = Sounds.from_forms(typed).with_stress_on_vowels()
    expected = ["s t ˈa", "s t ˈa", "v ˈr̩ x", "a ˈt", "a"]
    assert [" ".join(moved[form]) for form in range(5)] == expected
