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
