import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd

ATLAS = nd.Atlas.from_dict(
    {
        "Srem": {"milk": "ˈmlʲaku", "sea": "moˈre"},
        "Babek, upper": {"milk": "ˈmlʲako"},
        "Butovo (east)": {"milk": "ˈmleku", "sea": ["moˈre", "muˈre"]},
    },
    groups={"Srem": "south", "Babek, upper": "south"},
)
BASE = {"milk": "ˈmlʲako", "sea": "moˈre", "water": "voˈda"}


def derived(rules, form, notation="ipa"):
    atlas = nd.Atlas.from_dict({"site": {"old": "pa"}}, notation=notation)
    return nd.Rules(rules).derive(atlas, {"new": form}).forms("site", "new")[0]


@pytest.mark.parametrize(
    ("rules", "form", "expected"),
    [
        ("front = i e\nk > t͡ʃ / _ front", "kika", "t͡ʃika"),
        ("k>s/_i", "kika", "sika"),
        ("a → e\ne -> i", "pate", "piti"),
        ("e > i\na > e", "pate", "peti"),
        ("D = b d g\nT = p t k\nD > T / _#", "bog dad", "bok dat"),
        ("h > ∅ / # _", "ˈhlʲah", "ˈlʲah"),
        ("0 > j / # _ V", "ˈaɡne", "jˈaɡne"),
        ("0 > ə / C _ #", "at", "atə"),
        ("o[-stress] > u", "moˈloko", "muˈloku"),
        ("ˈo > a", "moˈloko", "moˈlako"),
        ("o > u o", "ˈko", "ˈkuo"),
        ("o > w o", "kˈo", "kwˈo"),
        ("r ə > ə r", "ˈkrəv", "ˈkərv"),
        ("t s > s", "ˈtsa", "ˈsa"),
        ("a > e / _ C* i", "astiata", "estiata"),
        ("a > e / i C? _", "iaitaitta", "ieiteitta"),
        ("a > b / b _", "baaa", "bbaa"),
        ("V n > V / _ #", "ˈpan", "ˈpa"),
        ("⁵¹ > ³³", "ma51", "ma³³"),
    ],
)
def test_sound_changes(rules, form, expected):
    assert derived(rules, form) == expected


@given(
    st.text("pta", min_size=1, max_size=8),
    st.text("pta", min_size=1, max_size=2),
    st.text("pti", min_size=1, max_size=2),
    st.sampled_from(["", "#", "a", "pt"]),
    st.sampled_from(["", "#", "t", "ap"]),
)
def test_a_rule_does_what_a_regular_expression_does(form, old, new, before, after):
    rule = " ".join(f"{old}>{new}/{before}_{after}")
    pattern = f"(?<={before}){old}(?={after})"
    assert derived(rule, form) == re.sub(pattern, new, f"#{form}#").strip("#")


def test_rules_are_written_in_the_atlas_notation():
    assert derived("t_S > S / # _\nE > V / _ S", 't_Si"rESa', "xsampa") == 'Si"rVSa'
    profile = nd.Notation(replacements={"j": "ʒ", "y": "j"})
    assert derived("l > y", "jala", profile) == "jaya"


def test_a_derived_form_keeps_the_segments_that_the_rules_gave_it():
    atlas = nd.Atlas.from_records([("a", "one", "tʃa", "tʃ a")])
    assert nd.Rules("k > tʃ").derive(atlas, {"two": "ki"}).segments("a", "two") == (("tʃ", "i"),)


def test_attested_forms_win_and_derived_ones_are_marked():
    result = nd.Rules("[south]\no[-stress] > u\n[Srem]\nv > w").derive(ATLAS, BASE)
    new = {(r["site"], r["item"], r["form"]) for r in result.to_records() if r["derived"]}
    assert new == {
        ("Srem", "water", "wuˈda"),
        ("Babek, upper", "water", "vuˈda"),
        ("Babek, upper", "sea", "muˈre"),
    }
    assert len(result.variants) == len(ATLAS.variants) + 3
    assert result.forms("Babek, upper", "milk") == ("ˈmlʲako",)
    assert result.groups == ATLAS.groups


@pytest.mark.parametrize(
    "heading", ["[Babek, upper]\n[Srem]", "[Srem, south]", "[group: south]", ""]
)
def test_gaps_are_filled_from_a_base_or_a_site(heading):
    rules = nd.Rules(f"{heading}\nr > l")
    for base in BASE, "Srem":
        filled = rules.fill_gaps(ATLAS, base)
        assert filled.items == ATLAS.items
        assert filled.forms("Babek, upper", "sea") == ("moˈle",)


def test_the_check_counts_attested_cells_only():
    rules = nd.Rules("o[-stress] > u\nz > s")
    for atlas in ATLAS, rules.derive(ATLAS, BASE):
        raising, unused = rules.check(atlas, BASE)
        assert (raising.applied, raising.agreed, raising.exact) == (5, 3, 2)
        assert raising.agreement == 0.6
        assert raising.exceptions == ("Babek, upper: milk ˈmlʲako", "Srem: sea moˈre")
        assert (unused.applied, unused.agreement) == (0, None)


def test_a_file_is_read_and_recorded(tmp_path):
    path = tmp_path / "rules.txt"
    path.write_bytes("\ufeff# Raising\r\n\r\n[Srem]\r\n\to\t>\tu \r\n".encode())
    result = nd.read_rules(path).derive(ATLAS, BASE)
    assert result.forms("Srem", "water") == ("vuˈda",)
    assert [source.path for source in result.sources] == [path]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("[Sren]", "Did you mean 'Srem'"),
        ("k > s / _ frnt", "'frnt' is neither one segment nor a class"),
        ("k > s / _ F", "'F' is neither"),
        ("k > s / i", "cannot be read"),
        ("k s", "cannot be read"),
        ("k >", "∅ or 0"),
        ("0 > s", "insertion needs"),
        ("k > V", "same size"),
        ("k > s # a comment", "neither one segment"),
        ("k # > s", "belong in the context"),
        ("wide = V C", "A class lists"),
    ],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(nd.InputError, match=f"line 2 .*{message}"):
        nd.Rules(f"a > e\n{line}").derive(ATLAS, BASE)


def test_other_mistakes_name_the_remedy():
    with pytest.raises(nd.InputError, match="read_rules a file"):
        nd.Rules("rules.txt")
    with pytest.raises(nd.InputError, match="none of the base's items"):
        nd.Rules("a > e").check(ATLAS, {"fire": "oɡən"})
    twins = nd.Atlas.from_dict({"a": {"x": "pa"}, "b": {"x": "pa"}}, groups={"a": "a", "b": "a"})
    with pytest.raises(nd.InputError, match="a site and a group"):
        nd.Rules("[a]\na > e").derive(twins, BASE)
