import re
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import pytest

import ncdialect as nd
from ncdialect.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nd.write_atlas(nd.simulate_atlas(n_sites=24, n_items=40), "forms.tsv", sites="sites.tsv")
    # A real module, as a script is, so that its classes can be pickled.
    monkeypatch.setitem(sys.modules, "example", ModuleType("example"))
    namespace = vars(sys.modules["example"])
    for example in examples(page):
        exec(compile(example, page.name, "exec"), namespace)
    assert namespace["nd"] is nd


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            assert anchor in anchors, f"{path}#{anchor}"


@pytest.mark.parametrize("command", ["demo", "analyse", "compare", "identify"])
def test_the_manual_has_every_option(command, capsys):
    with suppress(SystemExit):
        main([command, "--help"])
    usage = capsys.readouterr().out.partition("\n\n")[0]
    options = set(re.findall(r"--[\w-]+", usage))
    assert "--out" in options
    assert options <= set(re.findall(r"--[\w-]+", text_of(ROOT / "docs" / "command-line.md")))


def test_the_readme_lists_every_page():
    assert [p.name for p in PAGES[2:] if f"docs/{p.name}" not in text_of(PAGES[0])] == []
