"""Every option that a reader's message suggests works, in Python and in a shell."""

import ast
import re
import shlex
import warnings

import pytest
from typed_tables import (
    ITEMS,
    LATER,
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
from ncdialect.cli import reading
from ncdialect.cli.arguments import parser
from ncdialect.cli.console import Console

SUGGESTION = re.compile(r"(\w+)=('[^']*'|\[.*?\]|\{.*?\}) \((--.*?)\)(?=[ ,.;]|$)")
VARIANTS = [row for line in long()[1:] for row in (line, [*line[:2], "pɛ"])]
FILES = {
    "X-SAMPA": text(wide(lambda form, *_: in_xsampa(form))),
    "lost IPA": text(wide()).encode("ascii", "replace"),
    "measurements": text(wide(lambda _, site, item: 300 + 37 * site + item)),
    "numbers among words": text(long(wide(lambda f, site, item: site % 3 if item % 4 else f))),
    "a lower-case region": text(with_column(wide(), "region", ["ost", "unten", "mitte"])),
    "an unknown gloss": text(with_column(turned(wide(corner="item")), "Magyar nyelv", ITEMS)),
    "a misleading corner": text(turned(wide(lambda f, _, item: ITEMS[item] + f, "Language"))),
    "unknown headers": text(long(header=("falu", "szó", "alak"))),
    "no header": text(long()[1:]),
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


def follow_each_suggestion(path, flags=(), **options):
    _, messages = messages_of(lambda: nd.read_atlas(path, **options))
    suggestions = SUGGESTION.findall(" ".join(messages))
    assert 0 < len(suggestions) == " ".join(messages).count("(--"), messages
    for name, value, typed in suggestions:
        more = {name: ast.literal_eval(value)}
        atlas, said = messages_of(lambda: nd.read_atlas(path, **options, **more))  # noqa: B023
        assert atlas is not None, said
        assert not set(said) & set(messages)
        arguments = parser().parse_args(["analyse", str(path), *flags, *shlex.split(typed)])
        assert messages_of(lambda: reading.read_atlas(arguments, Console()))[0] == atlas  # noqa: B023


@pytest.mark.parametrize("kind", FILES)
def test_each_suggested_option_settles_its_question(save, kind):
    follow_each_suggestion(save(FILES[kind]))


@pytest.mark.parametrize("mark", ["-", "--", "---", "#N/A", "*"])
def test_a_suggested_value_may_look_like_an_option(save, mark):
    path = save(text(wide(lambda form, site, item: form if site != item else mark)))
    follow_each_suggestion(path, ["--notation", "categorical"], notation="categorical")
    words = reading.with_dashes_attached(["analyse", str(path), "--missing", mark])
    assert reading.read_atlas(parser().parse_args(words), Console()).forms("Arvo", "hand") == ()


def test_the_options_that_a_workbook_suggests(workbook):
    import datetime

    follow_each_suggestion(workbook(Forms=wide(), Notes=[["by", "nobody"]]))
    rows = wide(lambda form, site, item: form if site + item else datetime.date(2024, 3, 5))
    follow_each_suggestion(workbook(Forms=rows))
