"""Every option that a reader's message suggests works, in Python and in a shell."""

import ast
import re
import shlex
import warnings

import pytest
from typed_tables import (
    ITEMS,
    LATER,
    SITES,
    SPEAKERS,
    in_xsampa,
    long,
    text,
    turned,
    wide,
    with_column,
    with_segments,
)

import ncdialect as nd
from ncdialect.cli import inputs
from ncdialect.cli.arguments import parser, with_dashes_attached
from ncdialect.cli.console import Console

SUGGESTION = re.compile(r"((?:\w+=(?:'[^']*'|\[.*?\]|\{.*?\})(?:, )?)+) \((--.*?)\)(?=[\s,.;]|$)")
VARIANTS = [row for line in long()[1:] for row in (line, [*line[:2], "pɛ"])]
FILES = {
    "X-SAMPA": text(wide(lambda form, *_: in_xsampa(form))),
    "lost IPA": text(wide()).encode("ascii", "replace"),
    "measurements": text(wide(lambda _, site, item: 300 + 37 * site + item)),
    "numbers among words": text(long(wide(lambda f, site, item: site % 3 if item % 4 else f))),
    "a lower-case region": text(with_column(wide(), "region", ["ost", "unten", "mitte"])),
    "an unknown gloss": text(with_column(turned(wide(corner="item")), "Kifejezés", ITEMS)),
    "a misleading corner": text(turned(wide(lambda f, _, item: ITEMS[item] + f, "Language"))),
    "unknown headers": text(long(header=("falu", "szó", "alak"))),
    "no header": text(long()[1:]),
    "measurements with units": text(wide(lambda _, site, item: f"{90 + 37 * site + item} ms")),
    "signs": text(wide(lambda _, site, item: "+-"[(site + item) % 3 > 0])),
    "a site or a gloss": text(
        with_column(
            turned(wide(lambda _, site, item: ITEMS[item] + "aeo"[site % 3])), "", range(1, 13), 0
        )
    ).replace("site", "Zala"),
    "a second list": text(long([*wide(), ["Arvo", *wide()[2][1:]]])),
    "periods": text([*SPEAKERS, LATER]),
    "lists of unknown kind": text(with_column([long()[0], *VARIANTS], "stílus", ["a", "b"])),
    "numbers of unknown kind": text(with_column([long()[0], *VARIANTS], "db", [3, 1, 1, 7, 2])),
    "a bad count": text(with_column(long(), "count", [1, 2, 3, 4, 5, 6, "many"])),
    "some segments": with_segments(lambda site, _: site < "D", lambda form: form[::-1] + "h"),
    "a code page": text(wide(lambda form, *_: "é" + form)).encode("cp1252", "ignore"),
}


def messages_of(read):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return read(), [str(warning.message) for warning in caught]
        except nd.InputError as error:
            return None, [str(error)]


def follow_each_suggestion(path, flags=(), read=nd.read_atlas, **options):
    _, messages = messages_of(lambda: read(path, **options))
    said = " ".join(messages)
    suggestions = SUGGESTION.findall(said)
    assert 0 < len(suggestions) == said.count("(--"), messages
    for keywords, typed in suggestions:
        given = ast.parse(f"f({keywords})", mode="eval").body.keywords
        more = {keyword.arg: ast.literal_eval(keyword.value) for keyword in given}
        data, said = messages_of(lambda: read(path, **options | more))  # noqa: B023
        assert data is not None, said
        assert not set(said) & set(messages)
        arguments = parser().parse_args(["analyse", str(path), *flags, *shlex.split(typed)])
        assert messages_of(lambda: inputs.read(arguments, Console())[0])[0] == data  # noqa: B023


@pytest.mark.parametrize("kind", FILES)
def test_each_suggested_option_settles_its_question(save, kind):
    follow_each_suggestion(save(FILES[kind]))


@pytest.mark.parametrize("mark", ["-", "--", "---", "#N/A", "*"])
def test_a_suggested_value_may_look_like_an_option(save, mark):
    path = save(text(wide(lambda form, site, item: form if site != item else mark)))
    follow_each_suggestion(path, ["--notation", "categorical"], notation="categorical")
    words = with_dashes_attached(["analyse", str(path), "--missing", mark])
    assert inputs.read(parser().parse_args(words), Console())[0].forms("Arvo", "hand") == ()


def test_the_options_that_a_workbook_suggests(workbook):
    import datetime

    follow_each_suggestion(workbook(Forms=wide(), Notes=[["by", "nobody"]]))
    rows = wide(lambda form, site, item: form if site + item else datetime.date(2024, 3, 5))
    follow_each_suggestion(workbook(Forms=rows))
    rows[1][1] = "#N/A"
    follow_each_suggestion(workbook(Forms=rows))


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ([["site", "észak", "kelet"]], "utf-8"),
        ([["site", "lat", "kelet"]], "utf-8"),
        ([], "utf-8"),
        ([["site", "lat", "lon", "région"]], "cp1252"),
    ],
)
def test_the_options_that_a_site_file_suggests(save, header, encoding):
    rows = [[site, 47.1, 19.5 + n] for n, site in enumerate(SITES)]
    sites = save(text([*header, *rows]), "sites.tsv", encoding)
    follow_each_suggestion(save(text(wide())), ["--sites", str(sites)], sites=sites)


MATRIX = [["", "Bex", "Évolène"], ["Bex", 0, 0.5], ["Évolène", 0.5, 0]]


def test_the_options_that_a_matrix_suggests(save, workbook):
    follow_each_suggestion(save(text(MATRIX), encoding="cp1252"), read=nd.read_matrix)
    alike = [["", "Bex", "Sion"], ["Bex", "", 0.9], ["Sion", 0.9, ""]]
    follow_each_suggestion(save(text(alike)), read=nd.read_matrix)
    follow_each_suggestion(workbook(Distances=MATRIX, Notes=[["none"]]), read=nd.read_matrix)


@pytest.mark.parametrize(
    "content",
    [
        '"A" "B" "C"\n"A" 0 0.5 0.7\n"B" 0.5 0 NA\n"C" 0.7 NA NA\n',
        "A B C\nA 0 0,5 0,7\nB 0,5 0 0,2\nC 0,7 0,2 0\n",
        "A B .5\nA C .7\nB C .2\n",
    ],
)
def test_a_matrix_with_spaces_reaches_the_command(save, content):
    arguments = parser().parse_args(["analyse", str(save(content, "matrix.txt"))])
    assert inputs.read(arguments, Console())[0].values[0].tolist() == [0, 0.5, 0.7]
