"""The items that pairs of sites share, and what to say when they share too few."""

from collections.abc import Sequence

import numpy as np

from ncdialect._util.arrays import Bools, Ints, even_slices
from ncdialect._util.labels import places_of
from ncdialect._util.memory import check_memory
from ncdialect._util.threads import thread_map
from ncdialect.data.dataset import coverage_advice, strangers_in
from ncdialect.data.texts import PLAIN_PART, Texts
from ncdialect.errors import InputError, listed, warn

FEW_ITEMS = 10
_ROWS_AT_ONCE = 512
# At the peak: two tables of sizes in double precision, and the counts of shared items.
_BYTES_PER_PAIR = 21


def shared_items(labels: Sequence[str], present: Bools) -> Ints:
    """Count the items that each two sites have, given sites × items.

    Raises for a single site, an empty one, two with no item in common, or too many for the
    memory. Warns where a pair shares under `FEW_ITEMS` items and under half of all.
    """
    if len(labels) < 2:
        found = f"only {labels[0]!r}" if labels else "none"
        raise InputError(f"Distances need at least two sites, but there is {found}.")
    _refuse_empty(labels, present)
    check_memory(f"A matrix of {len(labels):,} sites", _BYTES_PER_PAIR * len(labels) ** 2)
    counts = count_shared(present, present)
    _judge(counts, labels, labels, int(present.any(axis=0).sum()), present)
    return counts


def shared_items_between(rows: Texts, columns: Texts) -> Ints:
    """Count and judge likewise for each row and column. Items are matched by name."""
    refuse_no_texts(rows, columns)
    job = f"Measuring {len(rows):,} × {len(columns):,} sites"
    check_memory(job, _BYTES_PER_PAIR * len(rows) * len(columns))
    places = places_of(rows.parts, columns.parts)
    common = places >= 0
    if not common.any() and (PLAIN_PART,) in (rows.parts, columns.parts):
        raise InputError(
            "One side is plain texts and the other is in items, so they have no item in common. "
            "Make both with one generator, or pass both as plain dicts."
        )
    counts = count_shared(rows.present[:, common], columns.present[:, places[common]])
    items = max(int(texts.present.any(axis=0).sum()) for texts in (rows, columns))
    _judge(counts, rows.labels, columns.labels, items, columns.present)
    return counts


def refuse_disjoint(labels: Sequence[str], present: Bools) -> None:
    """Raise if two sites have no item in common."""
    if len(labels) < 2 or strangers_in(present)[1].any():
        shared_items(labels, present)  # which names the pair


def refuse_no_texts(rows: Texts, columns: Texts) -> None:
    """Raise if a side has no texts, or an empty one."""
    for side, texts in ("rows", rows), ("columns", columns):
        if not len(texts):
            raise InputError(f"There are no texts in the {side}.")
        _refuse_empty(texts.labels, texts.present)


def _refuse_empty(labels: Sequence[str], present: Bools) -> None:
    if empty := [labels[position] for position in np.flatnonzero(~present.any(axis=1)).tolist()]:
        raise InputError(
            f"The text of {listed(empty)} is empty, and an empty text has no distance. "
            "Leave it out."
        )


def count_shared(rows: Bools, columns: Bools) -> Ints:
    """Count the items that each row has with each column. Both are sites × items."""
    shape = len(rows), len(columns)
    if rows.all() and columns.all():
        return np.broadcast_to(np.int32(rows.shape[1]), shape)
    # Only floats are multiplied fast; float32 counts exactly to 16 million.
    left, right = rows.astype(np.float32), columns.T.astype(np.float32)
    counts = np.empty(shape, np.int32)

    def fill(band: slice) -> None:
        counts[band] = left[band] @ right

    thread_map(fill, even_slices(len(rows), _ROWS_AT_ONCE))
    return counts


def _judge(
    counts: Ints, rows: Sequence[str], columns: Sequence[str], items: int, present: Bools
) -> None:
    fewest, enough = int(counts.min()), min(FEW_ITEMS, items / 2)
    if fewest >= enough:
        return
    thin = counts < enough if fewest else counts == 0
    scores = counts
    if rows is columns:
        np.fill_diagonal(thin, False)
        scores = np.where(thin, counts, items)
    row, column = divmod(int(scores.argmin()), len(columns))
    others = int(thin.sum()) // (2 if rows is columns else 1) - 1
    pair = f"{rows[row]!r} and {columns[column]!r}"
    remedy = coverage_advice(present)
    if not fewest:
        more = f" Nor do {others} more pairs." if others else ""
        raise InputError(f"{pair} have no item in common, and so no distance.{more} {remedy}")
    more = f" {others} more pairs share under {enough:g}." if others else ""
    warn(f"{pair} share only {fewest} of {items} items: their distance is unsure.{more} {remedy}")
