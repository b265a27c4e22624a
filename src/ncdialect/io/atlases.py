"""Read an atlas."""

from pathlib import Path

from ncdialect.atlas import Atlas
from ncdialect.files import PathLike, Source
from ncdialect.phonetics.notation import Notation


def read_atlas(
    forms: PathLike, sites: PathLike | None = None, *, notation: str | Notation | None = None
) -> Atlas:
    """Read a long table or a Gabmap table."""
    sources = []

    def rows_of(path: PathLike) -> list[list[str]]:
        content = Path(path).read_bytes()
        sources.append(Source.of(path, content))
        return [line.split("\t") for line in content.decode().splitlines()]

    header, *rows = rows_of(forms)
    places = rows_of(sites)[1:] if sites else []
    if header[:3] != ["site", "item", "form"]:
        rows = [
            [row[0], item, form]
            for row in rows
            for item, cell in zip(header[1:], row[1:], strict=True)
            for form in cell.split(" / ")
        ]
    return Atlas.from_columns(
        *zip(*rows, strict=True),
        coordinates={p[0]: (p[1], p[2]) for p in places if p[1]},
        groups={p[0]: p[3] for p in places},
        notation=notation or "ipa",
        sources=tuple(sources),
    )
