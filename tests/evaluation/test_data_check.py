from collections import Counter

import pytest

import ncdialect as nd


def test_coverage_and_sounds_equal_a_plain_count(simulated):
    check, records = nd.check_data(simulated), simulated.to_records()
    for table, key, other, size in (
        (check.sites, "site", "item", 40),
        (check.items, "item", "site", 24),
    ):
        for row in table:
            own = [record[other] for record in records if record[key] == row.name]
            assert (row.forms, row.filled) == (len(own), len(set(own)))
            assert row.coverage == pytest.approx(len(set(own)) / size)
        assert table[0].coverage == min(row.coverage for row in table)
    heard = [(s, record["site"]) for record in records for s in nd.segment(record["form"])]
    assert {row.sound: row.count for row in check.sounds} == Counter(s for s, _ in heard)
    assert {row.sound: row.sites for row in check.sounds} == Counter(s for s, _ in set(heard))
    assert all(row.sound in nd.segment(row.example) for row in check.sounds)


def test_slips_and_habits_are_found_and_placed():
    cells = {f"s{n:02}": {f"w{m}": "ˈpatʲa" for m in range(10)} for n in range(30)}
    cells["s03"]["w1"] = "ˈpаtʲa"  # a Cyrillic а
    cells["s04"]["w2"] = "ˈqatʲa"
    cells["s07"] = dict.fromkeys(cells["s07"], "ˈpa̠tʲa")
    for row in cells.values():
        row["w10"] = "pa$ta"
    check = nd.check_data(nd.Atlas.from_dict(cells))
    found = {row.symbol: (row.reasons, row.count, row.mostly_at[0]) for row in check.symbols}
    assert found == {
        "а": (("not IPA", "rare"), 1, "s03"),
        "q": (("rare",), 1, "s04"),
        "◌̠": (("few sites",), 10, "s07"),
        "$": (("not IPA",), 30, "s00"),
    }
    assert check.symbols[0].example == "ˈpаtʲa (w1)"
    assert "cyrillic small letter a" in repr(check)


def test_an_empty_site_has_no_coverage():
    check = nd.check_data(nd.Atlas.from_dict({"A": {"w": "aaaa"}, "B": {"w": None}}))
    assert [(row.name, row.coverage) for row in check.sites] == [("B", 0), ("A", 1)]
    assert "'B' (0%)" in check.caption


def test_sites_with_the_same_sounds_throughout_are_identical(simulated):
    first, second = simulated.sites[:2]
    assert not nd.check_data(simulated).findings
    cells = {s: {i: simulated.forms(s, i) for i in simulated.items} for s in simulated.sites}
    cells["copy"] = {item: [f"{f}-" for f in forms[::-1]] for item, forms in cells[first].items()}
    cells["near"] = cells[second] | {simulated.items[0]: ["other"]}
    check = nd.check_data(nd.Atlas.from_dict(cells))
    assert check.identical == ((first, "copy"),)
    assert f"Identical sites: {first!r}, 'copy'." in check.caption


def test_tone_letters_among_accents_are_a_habit():
    def form(site, item):
        vowel = "aeiou"[site * item % 5]
        return "ptkm"[item % 4] + vowel + ("˥˩" if site == 4 else "\u0301\u0300"[item % 2])

    cells = {f"s{site}": {f"w{item}": form(site, item) for item in range(12)} for site in range(5)}
    habits = nd.check_data(nd.Atlas.from_dict(cells)).habits
    assert {(own.marks[:7], own.sites, own.rate, own.usual) for own in habits} == {
        ("tone le", ("s4",), 2, 0),
        ("accents", ("s4",), 0, 1),
    }


def test_categories_are_features_and_codes():
    cells = {"A": {"q1": "1", "q2": "$", "q3": "a"}, "B": {"q1": "2"}}
    check = nd.check_data(nd.Atlas.from_dict(cells, notation="categorical"))
    assert check.caption.startswith("2 sites, 3 features and 4 codes;")
    assert "Sites: 1 under 50% filled" in check.caption
    assert "IPA" not in repr(check)
    assert {row.kind for row in check.sounds} == {"code"}
