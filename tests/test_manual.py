import re
import shlex
import sys
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from types import ModuleType

import pytest

import ncdialect as nd
from ncdialect.cli import main
from ncdialect.cli.arguments import parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    """Return each example with the output that is shown under it, if any."""
    blocks = r"^```python\n(.*?)^```(?:\n\n```text\n(.*?)^```)?"
    return re.findall(blocks, text_of(page), re.DOTALL | re.MULTILINE)


def shell_examples(page):
    return re.findall(r"^```sh\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def is_shown(shown, printed):
    """Compare word by word. A percentage or a decimal may differ by one in its last digit."""
    figure = r"(-?\d+\.\d+|-?\d+(?=%))"
    shown, printed = (re.split(figure, " ".join(text.split())) for text in (shown, printed))
    return shown[::2] == printed[::2] and all(
        abs(float(one) - float(other)) < 1.5 / 10 ** len(one.partition(".")[2])
        for one, other in zip(shown[1::2], printed[1::2], strict=True)
    )


def test_shown_output_may_differ_only_by_rounding():
    shown = "site-01  0.37  36%  sharp"
    assert is_shown(shown, "site-01 0.38 35% sharp\n")
    for old, new in ("0.37", "0.39"), ("36", "38"), ("01", "02"), ("sharp", "gradual"), ("36%", ""):
        assert not is_shown(shown, shown.replace(old, new))


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    nd.write_atlas(nd.simulate_atlas(n_sites=24, n_items=40), "forms.tsv", sites="sites.tsv")
    # A real module, as a script is, so that its classes can be pickled.
    monkeypatch.setitem(sys.modules, "example", ModuleType("example"))
    namespace = vars(sys.modules["example"])
    for example, shown in examples(page):
        exec(compile(example, page.name, "exec"), namespace)
        printed = capsys.readouterr().out
        assert not shown or is_shown(shown, printed), f"It now prints:\n{printed}"
        assert shown or not printed or page.name != "tutorial.md", "The tutorial shows all output."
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


@pytest.mark.parametrize("page", [PAGES[0], *PAGES[2:]], ids=lambda page: page.name)
def test_the_commands_and_names_exist(page):
    for words in re.findall(r"^ncdialect (\w+ .*)", "\n".join(shell_examples(page)), re.MULTILINE):
        parser().parse_args(shlex.split(words))
    for name in re.findall(r"\bnd\.(\w+(?:\.\w+)*)", text_of(page)):
        attrgetter(name)(nd)


def test_the_readme_lists_every_page():
    assert [p.name for p in PAGES[2:] if f"docs/{p.name}" not in text_of(PAGES[0])] == []
