"""The distinct words of an atlas, and how a cell's variants fill an aligned text's slots."""

from collections.abc import Sequence

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, distinct, scrambled
from ncdialect.aligned.records import SLOTS
from ncdialect.data.atlas import Atlas
from ncdialect.phonetics.sounds import Sounds


@attrs.frozen(eq=False)
class Words:
    """A word is an item with a sequence of sounds. Words are sorted by part, then by content.

    `of_row` is the word of each of the atlas's variants, or -1 where its item is not a part.
    """

    sounds: Sounds
    part: Ints
    of_row: Ints

    @classmethod
    def of(cls, atlas: Atlas, sounds: Sounds, parts: Sequence[str]) -> "Words":
        numbers = {item: part for part, item in enumerate(parts)}
        part = np.array([numbers.get(item, -1) for item in atlas.items])[atlas.variants.item]
        # Ranking by content makes every later tie-break independent of the order of the file.
        _, forms, rank = np.unique(sounds.fingerprints(), return_index=True, return_inverse=True)
        keys, of_row = distinct(
            (part + 1) * len(forms) + rank[atlas.variants.form], (len(parts) + 1) * len(forms)
        )
        unused = np.searchsorted(keys, len(forms))
        part, rank = np.divmod(keys[unused:], len(forms))
        return cls(sounds.take(forms[rank]), part - 1, np.maximum(of_row - unused, -1))

    @property
    def uses(self) -> Ints:
        """How many variants each word stands for."""
        return np.bincount(self.of_row + 1)[1:]

    def cells(self, atlas: Atlas, n_parts: int) -> tuple[Ints, Ints]:
        """Return a grid's `mixes` and `cells`: several variants share the slots in proportion."""
        variants, used = atlas.variants, self.of_row >= 0
        word = self.of_row[used]
        cell = variants.site[used].astype(np.int64) * n_parts + self.part[word]
        cells = np.full((len(atlas.sites), n_parts), -1)
        cells.put(cell, word)
        several = np.bincount(cell)[cell] > 1
        cell, word = np.divmod(np.sort(cell[several] << 32 | word[several]), 1 << 32)
        first = np.flatnonzero(np.diff(cell, prepend=-1))
        count = np.diff(first, append=len(cell))
        slots = word[first[:, None] + count[:, None] * (2 * np.arange(SLOTS) + 1) // (2 * SLOTS)]
        mixed = slots[:, 0] != slots[:, -1]
        cells.put(cell[first], slots[:, 0])
        slots = slots[mixed]
        _, kept, mix = np.unique(
            scrambled(slots).sum(axis=1), return_index=True, return_inverse=True
        )
        order = np.argsort(slots[kept, 0])
        cells.put(cell[first[mixed]], len(self.part) + np.argsort(order)[mix])
        return slots[kept[order]], cells
