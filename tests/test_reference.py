import re

import pytest
import reference
from reference import members, parameters, public_names, sections

ENTRIES = dict(public_names())
for owner in filter(lambda entry: entry.is_class, public_names().values()):
    ENTRIES |= {f"{owner.name}.{member.name}": member for member in members(owner)}


def gaps_in(entry):
    if not entry.docstring:
        return ["a docstring"]
    if entry.is_attribute:
        return []
    listed = [
        p.name.lstrip("*") for s in sections(entry, "parameters", "attributes") for p in s.value
    ]
    listed += [p.name for p in reference.inherited_attributes(entry)] if entry.is_class else []
    taken = [parameter.name for parameter in parameters(entry)]
    gaps = [name for name in taken if name not in listed]
    if entry.is_function:
        gaps += [f"no parameter {name}" for name in listed if name not in taken]
        says = sections(entry, "returns", "yields") or re.match(
            "Return|Yield", entry.docstring.value
        )
        gaps += [] if says or str(entry.returns) == "None" else ["what it returns"]
    return gaps


def test_every_public_name_says_what_it_takes_and_returns():
    assert {entry.path: gaps_in(entry) for entry in ENTRIES.values() if gaps_in(entry)} == {}


def test_thirty_names_have_an_example():
    with_examples = {
        e.path for e in ENTRIES.values() if e.docstring and ">>> " in e.docstring.value
    }
    assert len(with_examples) >= 30


def test_the_reference_leads_with_a_few_names_and_has_inherited_members():
    pages = reference.pages()
    link = re.compile(r"\[`([\w.]+)`\]\((\w+\.md)#(\w+)(?:-1)?\)")
    first, links = map(link.findall, pages["README.md"].split("## The four pieces"))
    assert first[0][0] == "nd.read_atlas"
    assert len(first) < 25
    assert set(first) < set(links)
    assert sorted(name for name, _, _ in links) == sorted(public_names())
    assert all(f"\n## {anchor}\n" in pages[page].lower() for _, page, anchor in links)
    assert [*dict.fromkeys(page for _, page, _ in links)][:4] == [
        "generators.md",
        "compressors.md",
        "engine.md",
        "clustering.md",
    ]
    assert "[`nd.Audit`](engine.md#audit-1)" in pages["README.md"]
    assert pages["engine.md"].index("## audit\n") < pages["engine.md"].index("## Audit\n")
    assert "### DistanceRectangle.nearest\n" in pages["data.md"]


def test_no_word_of_a_docstring_is_lost():
    for name, entry in public_names().items():
        shown = set(re.findall(r"\w+", " ".join(reference.blocks_of(name, entry))))
        for own in [entry, *(members(entry) if entry.is_class else ())]:
            words = re.findall(r"\w+", own.docstring.value if own.docstring else "")
            assert set(words) - shown <= {"Args"}, own.path


def test_a_stale_reference_fails_the_check(tmp_path, monkeypatch):
    monkeypatch.setattr(reference, "FOLDER", tmp_path)
    monkeypatch.setattr("sys.argv", ["reference.py"])
    reference.main()
    monkeypatch.setattr("sys.argv", ["reference.py", "--check"])
    reference.main()
    (tmp_path / "io.md").write_text("old")
    with pytest.raises(SystemExit, match=r"io\.md"):
        reference.main()
    assert (tmp_path / "io.md").read_text() == "old"
