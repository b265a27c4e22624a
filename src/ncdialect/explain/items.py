"""The alignment of one item, as a table."""

from typing import Any

import attrs

from ncdialect._util.tables import Table
from ncdialect.data.atlas import Atlas, with_forms
from ncdialect.errors import InputError
from ncdialect.explain.groups import explained_data
from ncdialect.measures.compression import Model

_SITES_NAMED = 2


@attrs.frozen
class AlignedForm:
    """One form of an item, in the columns that the default distances compare.

    Attributes:
        form: The form as it was typed.
        columns: Its sound in each column, with stress on the vowel. A gap is empty.
        sites: Every site that has it.
    """

    form: str
    columns: tuple[str, ...]
    sites: tuple[str, ...]


@attrs.frozen(repr=False)
class ItemAlignment(Table[AlignedForm]):
    """An item's forms, commonest first. Its records have a field per column, and - for a gap."""

    def to_records(self) -> list[dict[str, Any]]:
        return [
            {
                "form": row.form,
                **{str(number): sound or "-" for number, sound in enumerate(row.columns, 1)},
                "sites": len(row.sites),
                "such_as": row.sites[:_SITES_NAMED],
            }
            for row in self.rows
        ]


def explain_item(atlas: Atlas | Model, item: str) -> ItemAlignment:
    """Show an item's forms in the columns that the default distances compare.

    Args:
        atlas: The atlas, or its `Model`, which shows only what its encoding keeps.
        item: The item's name.

    Returns:
        A row for each form, commonest first.

    Raises:
        InputError: No site has a form for the item, or the atlas is one of recordings.
        UnknownNameError: There is no such item.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"A": {"milk": "mleko"}, "B": {"milk": "meko"}})
        >>> nd.explain_item(atlas, "milk")[0].columns
        ('m', '', 'e', 'k', 'o')
    """
    data, heard = explained_data(atlas)
    atlas = with_forms(data)
    position, variants = atlas.item_index[item], atlas.variants
    name, rows = atlas.items[position], variants.item == position
    if not rows.any():
        raise InputError(f"No site has a form for {name!r}.")
    columns = heard.aligner.alignments(atlas.select(items=[name])).get(name, {})
    sites: dict[str, set[str]] = {form: set() for form in columns}
    for site, form in zip(variants.site[rows].tolist(), variants.form[rows].tolist(), strict=True):
        sites.get(variants.forms[form], set()).add(atlas.sites[site])
    forms = [
        AlignedForm(form, tuple(columns[form]), tuple(sorted(sites[form]))) for form in columns
    ]
    return ItemAlignment(
        sorted(forms, key=lambda row: (-len(row.sites), row.form)),
        f"{name}: {len(forms)} forms at {atlas.present[:, position].sum()} sites",
    )
