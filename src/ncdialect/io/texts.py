"""Read running texts: a file or a folder for each site, or a table."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations, product
from pathlib import Path

import attrs

from ncdialect._util.files import PathLike
from ncdialect._util.labels import as_names, clean_name, folded_name
from ncdialect.data.atlas import MAX_SITES
from ncdialect.data.transcripts import Transcripts
from ncdialect.data.variants import MAX_FORM_LENGTH
from ncdialect.errors import InputError, LimitError, Question, listed, warn
from ncdialect.io.atlases.contents import are_never_sites, sample_of, shows, without_false_sites
from ncdialect.io.headers import find_roles, header_key, topic_of
from ncdialect.io.missing import NO_VALUES
from ncdialect.io.options import Column, Options, Settings, asking
from ncdialect.io.tables.files import InputFile, sources_of
from ncdialect.io.tables.opening import NO_PLAIN_SPEECH, Opener, is_folder, refuse_unread
from ncdialect.io.tables.table import Table

MAX_FOLDER_BYTES = 2_000_000_000

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
_BESIDE_TEXTS = (
    ".cha .csv .docx .eaf .geojson .json .kml .md .mp3 .pdf .tei .textgrid .tsv .wav .xlsx .xml"
)

_YEAR = re.compile(r"\b(?:1[89]|20)\d\d\b")
_YEARS_APART = 10
_POOLED = "they are pooled", {"by": "site"}

_Passage = tuple[dict[str, str], str]
"""What is known of a piece of text, such as its "site" and "speaker", and the text."""
TEXT_ROLES = ("site", "speaker", "text")

_TEXT_HEADERS = "text transcript utterance speech sentence story transcription tekst texte texto"
_IPA_HEADERS = "ipa", "phonetic", "pronunciation"
_LEAST_MEAN_LENGTH = 15


def read_texts(
    folder: PathLike,
    *,
    by: str | Iterable[str] | None = None,
    drop: str | Iterable[str] = (),
    columns: Mapping[str, Column] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Transcripts:
    """Read running texts, such as transcripts of interviews.

    Texts become UTF-8 in NFC with plain spaces and line ends, so that the way a file was saved
    adds no distance. Hidden files are skipped.

    Args:
        folder: A folder with a file for each site, or with a folder for each site and in it a
            file for each speaker. Or a table with a site, an optional speaker and a text column.
        by: "speaker", or other columns such as a year, to keep apart within a site. Left unset,
            a site's texts are joined, unless they were recorded ten years or more apart.
        drop: Regular expressions for what is no speech, such as `TRANSCRIPTION_MARKS`.
        columns: A table's headers or numbers for "site", "speaker" and "text", if they are unusual.
        sheet: The sheet of a workbook.
        encoding: The code page of files that are not Unicode.

    Returns:
        A text for each site or speaker.

    Raises:
        InputError: There are no texts, two have one name, or an option cannot apply.
        LimitError: A folder holds over 20,000 files or 2 GB.

    Example:
        >>> import ncdialect as nd
        >>> _ = nd.write_table("talk.tsv", ["site", "text"], [["Voss", "A: eg [laughs] veit"]])
        >>> nd.read_texts("talk.tsv", drop=nd.TRANSCRIPTION_MARKS)["Voss"].split()
        [b'eg', b'veit']
    """
    file = InputFile.of(folder, sheet, encoding)
    if is_folder(file.path) and (columns or sheet):
        raise InputError(f"{file.path} is a folder of texts, which has no columns or sheets.")
    patterns = [getattr(one, "pattern", one) for one in as_names(drop or ())]
    pattern = patterns[0] if len(patterns) == 1 else "|".join(f"(?:{p})" for p in patterns) or None

    def read(settings: Settings) -> Transcripts:
        options = Options.of(settings, TEXT_ROLES)
        if is_folder(file.path):
            passages = _from_folder(file.path, file.opener)
        else:
            passages = _from_table(Table.of(file.sheet, options), options)
        texts, attributes = {}, {}
        for label, row in _in_rows(file.path, list(passages), options.by).items():
            text = "\n".join(text for _, text in row).replace("\xa0", " ")
            texts[label] = unicodedata.normalize("NFC", text)
            # A row has the facts on which all its passages agree.
            first, *rest = (facts for facts, _ in row)
            attributes[label] = {k: v for k, v in first.items() if all(f.get(k) == v for f in rest)}
        whole, sources = Transcripts.of(texts), sources_of([file])
        return attrs.evolve(whole, sources=sources, attributes=attributes).without(pattern)

    settings = {"by": by, "drop": patterns or None, "columns": columns or None}
    settings |= {"sheet": sheet, "encoding": encoding}
    return asking(read, settings, lambda texts: f"{len(texts):,} texts")


def _in_rows(
    path: Path, passages: list[_Passage], by: Sequence[Column]
) -> dict[str, list[_Passage]]:
    """Gather the passages of each row of the matrix, named as in "Voss" or "Voss/kari"."""
    if not passages:
        raise InputError(f"{path} holds no texts.")
    known = {header_key(name): name for facts, _ in passages for name in facts}
    periods = [name for name in known.values() if topic_of(name) == "period"]
    if periods:
        known.setdefault("period", periods[0])
    keys = ["site"]
    for name in by:
        if header_key(name) not in known:
            raise InputError(f"{path} cannot be read by {name!r}. It has {listed(known.values())}.")
        keys.append(known[header_key(name)])
    rows = defaultdict(list)
    for facts, text in passages:
        if lacking := [key for key in keys if key not in facts]:
            raise InputError(f"{path}: a text of {facts['site']!r} has no {listed(lacking)}.")
        rows["/".join(clean_name(facts[key]) for key in dict.fromkeys(keys))].append((facts, text))
    for (label, own), name in product(rows.items(), () if by else periods):
        years = [int(year) for facts, _ in own for year in _YEAR.findall(facts.get(name, ""))]
        if years and max(years) - min(years) >= _YEARS_APART:
            raise Question(
                f"{path}: {label!r} has texts of {min(years)} and of {max(years)}.",
                [("the periods are kept apart", {"by": name}), _POOLED],
            )
    places = [name for name in known.values() if topic_of(name) == "place"]
    for (label, own), name in product(rows.items(), () if by else places):
        if len(found := {facts.get(name, "") for facts, _ in own} - NO_VALUES) > 1:
            raise Question(
                f"{path}: {label!r} has texts of {listed(sorted(found), 3)} under {name!r}.",
                [("those are the sites", {"columns": {"site": name}}), _POOLED],
            )
    return rows


def _from_table(table: Table, options: Options) -> Iterator[_Passage]:
    """Yield each text with what its row says of it: "site", any "speaker", and the other cells."""
    options.roles_in(table.name, table.header)  # Refuses a column that is not there.
    roles = _declared_roles(table, options)
    if not {"site", "text"} <= roles.keys():
        # The longest cells are offered as the texts, and each other column as the sites.
        table = table.without_header() if table.starts_with_data() and not roles else table
        cells = {column: sample_of(table.body, column) for column in table.free(roles.values())}
        text = roles.get("text", max(cells, key=lambda c: sum(map(len, cells[c])), default=-1))
        sites = [c for c in cells if c != text and not are_never_sites(table.header[c], cells[c])]
        sites += [roles["speaker"]] if "speaker" in roles else []
        readings = [{"site": site, "text": text} for site in sites]
        if "site" in roles:
            readings = [{"site": roles["site"], "text": text}]
        elif "speaker" in options.by and "speaker" not in roles:
            readings = [{"site": a, "speaker": b, "text": text} for a, b in permutations(sites, 2)]
        raise table.which_columns(
            f"{table.name} is no folder, and its headers do not name a site and a text.",
            readings if text >= 0 else [],
        )
    table.check_rows(0)
    names = {c: name for c, name in enumerate(table.header) if name and name not in TEXT_ROLES}
    names |= {column: role for role, column in roles.items()}
    spellings: dict[str, str] = {}  # A name that is typed in every row has slips.
    for row, own in enumerate(zip(*map(table.body.column, names), strict=True)):
        facts = {name: cell for name, cell in zip(names.values(), own, strict=True) if cell}
        if passage := facts.pop("text", ""):
            if not (site := clean_name(facts.get("site", ""))):
                raise InputError(f"{table.body.place(row, roles['site'])}: this text has no site.")
            yield facts | {"site": spellings.setdefault(folded_name(site), site)}, passage


def _from_folder(folder: Path, opener: Opener) -> Iterator[_Passage]:
    """Sites are the files, or else the folders if those are more, with a file for each speaker."""
    paths, texts = visible_paths(folder), _texts_in(folder)
    folders = [path for path in paths if path.is_dir()]
    if len(folders) > len(texts) or len(texts) < 2 <= len(folders):
        kind, kept = "folder", list(filter(_texts_in, folders))
        files = {
            file: {"site": decoded_name(site, site.name), "speaker": speaker}
            for site in kept
            for speaker, file in _texts_in(site).items()
        }
    else:
        kind, kept = "text file", list(texts.values())
        files = {file: {"site": site} for site, file in texts.items()}
    if skipped := sorted(path.name for path in set(paths).difference(kept)):
        warn(f"{folder} has a {kind} for each site. Not read: {listed(skipped)}.")
    if not files:
        raise InputError(f"{folder} holds no files. It needs a text for each site.")
    size = sum(file.stat().st_size for file in files)
    if len(files) > MAX_SITES or size > MAX_FOLDER_BYTES:
        raise LimitError(
            f"{folder} holds {len(files):,} files of {size // 10**6:,} MB in all; "
            f"the limits are {MAX_SITES:,} files and {MAX_FOLDER_BYTES // 10**6:,} MB."
        )
    for file, facts in files.items():
        refuse_unread(file, text := opener.utf8(file, opener.read(file)), NO_PLAIN_SPEECH)
        yield facts, text.decode()


def _texts_in(folder: Path) -> dict[str, Path]:
    files = [path for path in visible_paths(folder) if path.is_file()]
    if any(file.suffix.lower() == ".txt" for file in files):
        files = [file for file in files if file.suffix.lower() not in _BESIDE_TEXTS.split()]
    # Where all files end alike, the ending is no part of a name such as "St. Gallen".
    alike = len({file.suffix.lower() for file in files}) == 1
    named: dict[str, Path] = {}
    for file in files:
        has_ending = alike or file.suffix.lower() == ".txt"
        name = decoded_name(file, file.stem if has_ending else file.name)
        if named.setdefault(name, file) != file:
            raise InputError(f"{file}: duplicate site {name!r}. Each needs its own name.")
    return named


def visible_paths(folder: Path) -> list[Path]:
    """List a folder in order, without its hidden files and those of the operating system."""
    try:
        paths = sorted(folder.iterdir())
        for path in paths[:1]:
            path.lstat()  # A folder may list its files, and yet not let them be opened.
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    return [p for p in paths if not p.name.startswith(".") and p.name.lower() not in _SYSTEM_FILES]


def decoded_name(path: Path, name: str) -> str:
    """Read a file's name as UTF-8, whatever the locale took it for."""
    try:
        return clean_name(name.encode(errors="surrogateescape").decode())
    except UnicodeError:
        raise InputError(f"The name of {str(path)!a} is not UTF-8. Rename it.") from None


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


def _declared_roles(table: Table, options: Options) -> dict[str, int]:
    roles = {role: column for column, role in options.roles_in_reach(table.header).items()}
    header = without_false_sites(table)
    free = ["" if column in roles.values() else name for column, name in enumerate(header)]
    keys, topics = list(map(header_key, free)), list(map(topic_of, free))
    usual = find_roles(free, {}, ["site"])
    usual |= {"speaker": topics.index("speaker")} if "speaker" in topics else {}
    if texts := [keys.index(key) for key in _TEXT_HEADERS.split() if key in keys]:
        texts += [c for c, key in enumerate(keys) if key in _IPA_HEADERS]
        text = _column_of_speech(table, texts) if texts[1:] else texts[0]
        cells = sample_of(table.body, text)
        # A column of IDs, such as T1, is none.
        if not shows("digit", cells) or any(" " in c or len(c) > _LEAST_MEAN_LENGTH for c in cells):
            usual["text"] = text
    return usual | roles


def _column_of_speech(table: Table, columns: list[int]) -> int:
    """Return the first of some columns whose texts are about as varied and as long as any.

    Beside the speech, a "story" may be its title, and a "sentence" its number or prompt.
    """
    cells = {column: set(table.body.column(column)) for column in columns}
    most = max(map(len, cells.values()))
    sizes = {c: sum(map(len, own)) for c, own in cells.items() if len(own) >= 0.75 * most}
    return next(column for column, size in sizes.items() if 2 * size >= max(sizes.values()))
