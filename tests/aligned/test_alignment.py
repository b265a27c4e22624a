from collections import Counter
from functools import cache

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect.phonetics.alignment import affinities, align
from ncdialect.phonetics.sounds import Sounds

FORMS = st.lists(st.text("ptsnaeij", min_size=1, max_size=7), min_size=1, max_size=6)


def aligned(forms):
    atlas = nd.Atlas.from_records((f"site {i}", "x", form) for i, form in enumerate(forms))
    return nd.AlignedGenerator().alignment(atlas, "x")


def test_like_sounds_share_a_column():
    rows = aligned(["jagne", "jagne", "agni", "jegnence"])
    assert rows["jagne"][:5] == ("j", "a", "ɡ", "n", "e")
    assert rows["agni"][:5] == ("", "a", "ɡ", "n", "i")


@given(FORMS)
def test_each_row_spells_its_form(forms):
    rows = aligned(forms)
    assert {form: "".join(row) for form, row in rows.items()} == {form: form for form in forms}
    assert all(map(any, zip(*rows.values(), strict=True)))
    assert rows == aligned(forms[::-1])


@given(FORMS)
def test_each_form_is_aligned_to_the_seed_as_well_as_can_be(forms):
    sounds = Sounds.from_forms(forms)
    result = align(sounds, np.zeros(len(forms), int), np.ones(len(forms), int), 1)
    (seed,), (names,) = result.frame.to_lists()
    seed_columns = [column for column, name in enumerate(names) if (name + 1) % 2**14 == 0]
    seed_at = dict(zip(seed_columns, seed, strict=True))

    def gain(a, b):
        return int(affinities([a], [b])[0, 0])

    @cache
    def best(a, b):
        if not a or not b:
            return 0
        return max(best(a[1:], b), best(a, b[1:]), gain(a[0], b[0]) + best(a[1:], b[1:]))

    for number, form in enumerate(forms):
        columns = result.column[sounds.bounds[number] : sounds.bounds[number + 1]]
        found = sum(gain(seed_at[c], s) for c, s in zip(columns, form, strict=True) if c in seed_at)
        assert found == best("".join(seed), form)


def test_the_gold_alignments_are_recovered(shared):
    gold_columns, records = {}, []
    for path in sorted((shared / "reference" / "bulgarian-alignments").glob("*.msa")):
        for line in path.read_text(encoding="utf-8").splitlines()[2:]:
            site, *cells = line.split("\t")
            if cells and not site.startswith(("LOCAL", "SWAPS")):
                segments = [cell for cell in cells if cell != "-"]
                records.append((site, path.stem, " ".join(segments), segments))
                gold_columns[len(records) - 1] = [c for c, cell in enumerate(cells) if cell != "-"]
    rows = nd.AlignedGenerator().alignments(nd.Atlas.from_records(records))
    placed = []
    for number, (_, item, form, _) in enumerate(records):
        ours = [column for column, sound in enumerate(rows[item][form]) if sound]
        placed += [(item, *pair) for pair in zip(gold_columns[number], ours, strict=True)]

    def pairs(columns):
        return sum(size * (size - 1) // 2 for size in Counter(columns).values())

    recall = pairs(placed) / pairs((item, gold) for item, gold, _ in placed)
    precision = pairs(placed) / pairs((item, ours) for item, _, ours in placed)
    print(f"recall {recall:.3f}, precision {precision:.3f}")
    assert recall >= 0.95
    assert precision >= 0.95
