"""The cells of an atlas as a file has them, once every column has its role."""

from collections.abc import Callable, Mapping, Sequence

import attrs

from ncdialect._util.arrays import Bools, Floats, Ints
from ncdialect.data.site_map import SiteMap
from ncdialect.io.tables.sheet import Sheet


@attrs.frozen(eq=False)
class RawCells:
    """Entry `i` says that site `site[i]` has the cell `sheet.texts[cell[i]]` for item `item[i]`."""

    sheet: Sheet
    sites: list[str]
    items: list[str]
    site: Ints
    item: Ints
    cell: Ints
    locate: Callable[[int], str]
    """Names an entry's place in the file."""
    layout: str
    columns: Mapping[str, str]
    """The role of each column, by its header."""
    segments: Ints | None = None
    in_lingpy_style: bool = False
    """The segments may hold `+` and `source/sound`."""
    derived: Bools | None = None
    count: Floats | None = None
    speaker: Ints | None = None
    """Tells apart the speakers who are pooled in one site."""
    homes: list[str] | None = None
    """Where `sites` are speakers or periods, the real site of each."""
    real_sites: Sequence[str] = ()
    """The sites that the table names, whatever its rows are."""
    places: SiteMap = attrs.field(factory=SiteMap)
    notation: str | None = None
    """The notation that the format implies."""
    notes: tuple[str, ...] = ()
