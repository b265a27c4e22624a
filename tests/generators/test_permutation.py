from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd


def orders(form, notation="ipa", **options):
    atlas = nd.Atlas.from_dict({"site": {"item": form}}, notation=notation)
    text = nd.PermutationGenerator("transcribed", **options).generate(atlas)["site"]
    return text.decode().split()


def test_orders_come_as_in_the_talk():
    talk = ['"bEli', '"bEil', '"blEi', '"bliE', '"biEl', '"bilE', 'E"bli']
    assert orders('"bEli', "xsampa")[:7] == talk


@given(st.lists(st.sampled_from(["p", "a", "t͡ʃ", "ə", "kʰ"]), min_size=1, max_size=6))
def test_every_order_is_written(segments):
    assert orders("".join(segments)) == list(map("".join, permutations(segments)))


@pytest.mark.parametrize(("form", "limit"), [("abcdefh", 720), ("abcd", 20), ("abcdefhijklmn", 50)])
def test_a_sample_is_distinct_ordered_and_the_same_for_every_form(form, limit):
    sample = orders(form, max_orders=limit)
    assert len(set(sample)) == limit
    assert sample == sorted(sample)
    assert sample[0] == form
    assert all(sorted(order) == list(form) for order in sample)
    other = str.maketrans(form, "nmlkjihfedcba"[: len(form)])
    assert orders(form.translate(other), max_orders=limit) == [o.translate(other) for o in sample]
    assert orders(form, max_orders=limit, seed=1) != sample


def test_the_limit_can_be_lifted():
    assert orders("abcdefh", max_orders=None) == list(map("".join, permutations("abcdefh")))


def test_a_hopeless_run_is_refused_at_once():
    with pytest.raises(nd.LimitError, match=r"about 10\^8\d\d bytes.*max_orders"):
        orders("ab" * 200, max_orders=None)


@pytest.mark.parametrize("cell", ["a", "ab", "abcd", "abcdefhij", ["abc", "abcdefh"]])
def test_equal_room_gives_every_cell_one_length(cell):
    assert len(" ".join(orders(cell, equal_room=True))) == pytest.approx(5040, abs=10)


def test_equal_room_is_not_filled_with_cycles():
    written = orders("abc", equal_room=True)
    assert all(written[period:] != written[:-period] for period in range(1, len(written) // 2))


def test_a_word_whose_sounds_are_all_hidden_is_still_present():
    atlas = nd.Atlas.from_dict({"a": {"one": "pst", "two": "pa"}})
    texts = nd.PermutationGenerator(nd.get_encoding("transcribed", keep="vowels")).generate(atlas)
    assert texts["a"] == b" a "


@pytest.mark.parametrize(
    "options",
    [
        {"max_orders": 0},
        {"max_orders": 2.5},
        {"seed": -1},
        {"max_orders": None, "equal_room": True},
    ],
)
def test_bad_settings_are_named(options):
    with pytest.raises(nd.InputError, match=next(iter(options))):
        nd.PermutationGenerator(**options)
