"""Tell a table of running texts from an atlas, and read its rows."""

from collections.abc import Iterator

from ncdialect.data.variants import MAX_FORM_LENGTH
from ncdialect.errors import InputError, Question
from ncdialect.io.atlases.contents import are_never_sites, sample_of
from ncdialect.io.headers import find_roles, header_key, topic_of
from ncdialect.io.options import Options
from ncdialect.io.tables.table import Table

TEXT_ROLES = ("site", "speaker", "text")

_TEXT_HEADERS = "text transcript utterance speech sentence story transcription tekst texte texto"
_LEAST_MEAN_LENGTH = 15


def holds_texts(table: Table, options: Options) -> bool:
    """Tell whether a table has passages of text in one column, and names no items."""
    roles = _declared_roles(table, options)
    lengths = [sum(map(len, table.body.column(column))) for column in range(len(table.header))]
    if not {"site", "text"} <= roles.keys() or find_roles(table.header, {}, ["item"]):
        longest = " ".join(table.body.column(lengths.index(max(lengths))))
        is_prose = longest.count(" ") > 20 * (longest.count(" / ") + 1)
        return is_prose and len(longest) > MAX_FORM_LENGTH * len(table.body)
    length = lengths[roles["text"]]
    return length > _LEAST_MEAN_LENGTH * len(table.body) and 3 * length >= sum(lengths)


def text_rows(table: Table, options: Options) -> Iterator[tuple[dict[str, str], str]]:
    """Yield each text with what its row says of it: "site", any "speaker", and the other cells."""
    options.roles_in(table.name, table.header)  # Refuses a column that is not there.
    roles = _declared_roles(table, options)
    if not {"site", "text"} <= roles.keys():
        raise _which_columns(table, roles)
    table.check_rows(0)
    names = {c: name for c, name in enumerate(table.header) if name and name not in TEXT_ROLES}
    names |= {column: role for role, column in roles.items()}
    for row, cells in enumerate(zip(*map(table.body.column, names), strict=True)):
        facts = {name: cell for name, cell in zip(names.values(), cells, strict=True) if cell}
        if (text := facts.pop("text", "")) and "site" not in facts:
            raise InputError(f"{table.body.place(row, roles['site'])}: this text has no site.")
        if text:
            yield facts, text


def _declared_roles(table: Table, options: Options) -> dict[str, int]:
    roles = {role: column for column, role in options.roles_in_reach(table.header).items()}
    free = ["" if column in roles.values() else name for column, name in enumerate(table.header)]
    keys, topics = list(map(header_key, free)), list(map(topic_of, free))
    usual = find_roles(free, {}, ["site"])
    usual |= {"speaker": topics.index("speaker")} if "speaker" in topics else {}
    for key in filter(keys.__contains__, _TEXT_HEADERS.split()):
        usual.setdefault("text", keys.index(key))
    return usual | roles


def _which_columns(table: Table, roles: dict[str, int]) -> Question:
    """Offer the longest cells as the texts, and each other column as the sites."""
    table = table.without_header() if table.starts_with_data() and not roles else table
    cells = {c: sample_of(table.body, c) for c in table.columns if c not in roles.values()}
    text = roles.get("text", max(cells, key=lambda c: sum(map(len, cells[c])), default=None))
    sites = [c for c in cells if c != text and not are_never_sites(table.header[c], cells[c])]
    question = Question(
        f"{table.name} is no folder, and its headers do not name a site and a text.",
        [
            (
                f"{table.title(site)} is the site and {table.title(text)} the text",
                {"columns": {"site": table.option_for(site), "text": table.option_for(text)}},
            )
            for site in ([roles["site"]] if "site" in roles else sites[:3])
            if text is not None
        ],
    )
    question.columns = table.listing()
    return question
