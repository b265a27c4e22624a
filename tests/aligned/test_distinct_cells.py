from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect.data.cells import DistinctCells

CELL = st.lists(st.sampled_from(["pa", "po", "ta"]), min_size=1, max_size=4)
SITE = st.fixed_dictionaries({"x": CELL}, optional={"y": CELL, "z": CELL})


@given(st.dictionaries(st.sampled_from("ABCDE"), SITE, min_size=1), st.permutations("xz?"))
def test_each_cell_is_held_once_and_gives_its_variants_back(given_cells, items):
    atlas = nd.Atlas.from_dict(given_cells)
    cells = DistinctCells.of(atlas, items=tuple(items))
    words = [
        (items[item], atlas.variants.forms[form])
        for item, form in zip(cells.word_item, cells.word_form, strict=True)
    ]
    mixes = [
        {words[cells.member_word[m]]: cells.member_count[m] for m in range(start, stop)}
        for start, stop in zip(cells.mix_bounds[:-1], cells.mix_bounds[1:], strict=True)
    ]
    held = [*({word} for word in words), *mixes, set()]
    assert all(held.count(cell) == 1 for cell in held)
    assert cells.mix_item.tolist() == sorted(cells.mix_item)
    for site, row in zip(atlas.sites, cells.cell, strict=True):
        for item, cell in zip(items, row, strict=True):
            expected = Counter((item, form) for form in given_cells[site].get(item, ()))
            assert held[cell] == (expected if len(expected) > 1 else set(expected))
