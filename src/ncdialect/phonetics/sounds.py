"""Many segmented forms in flat arrays."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import attrs
import numpy as np

from ncdialect._util.arrays import Ints, factorise, offsets, ranges, read_only, run_hashes
from ncdialect.phonetics.symbols import STRESS_MARKS, SYLLABIC, Kind, kind_of

END_OF_FORM = "\n"


@attrs.frozen(eq=False, slots=False)
class Sounds:
    """Form `i` is `inventory[code]` for each code in `codes[bounds[i]:bounds[i + 1]]`.

    The inventory is sorted, so codes do not depend on the order of the forms.
    """

    inventory: tuple[str, ...]
    codes: Ints
    bounds: Ints

    @classmethod
    def from_stream(cls, segments: Sequence[str]) -> "Sounds":
        """Build from the segments of all forms, each form followed by `END_OF_FORM`."""
        return cls.from_codes(*factorise(segments))

    @classmethod
    def from_codes(cls, spellings: Sequence[str], codes: Ints) -> "Sounds":
        """Build from a stream that is written as places in `spellings`."""
        codes = codes.astype(np.intp, copy=False)  # Each look-up would otherwise convert them.
        ends = np.array([spelling == END_OF_FORM for spelling in spellings], bool).take(codes)
        bounds = np.concatenate([[0], np.flatnonzero(ends) + 1])
        return cls._gather(["" if s == END_OF_FORM else s for s in spellings], codes, bounds)

    @classmethod
    def from_forms(cls, forms: Iterable[Iterable[str]]) -> "Sounds":
        """Build from the segments of each form."""
        return cls.from_stream([segment for form in forms for segment in (*form, END_OF_FORM)])

    @classmethod
    def _gather(cls, spellings: Sequence[str], codes: Ints, bounds: Ints) -> "Sounds":
        """Merge equal spellings, and drop empty and unused ones."""
        used = np.flatnonzero(np.bincount(codes, minlength=len(spellings)))
        inventory = sorted({spellings[code] for code in used.tolist()} - {""})
        place = {segment: code for code, segment in enumerate(inventory)}
        codes = np.array([place.get(spelling, -1) for spelling in spellings], np.intp).take(codes)
        kept = codes >= 0
        if kept.all():
            return cls(tuple(inventory), codes, bounds)
        dropped = np.searchsorted(np.flatnonzero(~kept), bounds)
        return cls(tuple(inventory), codes.compress(kept), bounds - dropped)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, form: int) -> tuple[str, ...]:
        codes = self.codes[self.bounds[form] : self.bounds[form + 1]]
        return tuple(self.inventory[code] for code in codes.tolist())

    @cached_property
    def lengths(self) -> Ints:
        """The number of segments in each form."""
        return read_only(np.diff(self.bounds))

    def take(self, forms: Ints) -> "Sounds":
        """Return some forms, over the same inventory."""
        lengths = self.lengths[forms]
        codes = self.codes[ranges(self.bounds[forms], lengths)]
        return Sounds(self.inventory, codes, offsets(lengths))

    def followed_by(self, other: "Sounds") -> "Sounds":
        """Return these forms and then the other's."""
        codes = np.append(self.codes, other.codes + len(self.inventory))
        bounds = np.append(self.bounds, other.bounds[1:] + len(self.codes))
        return self._gather(self.inventory + other.inventory, codes, bounds)

    def fingerprints(self) -> Ints:
        """Hash each form's segments, to order forms the same way in any atlas."""
        checksums = np.array([checksum(segment) for segment in self.inventory], np.int64)
        return run_hashes(checksums.take(self.codes), self.bounds)

    def respelled(self, respell: Callable[[str], str]) -> "Sounds":
        """Replace each segment. One that becomes empty is dropped."""
        return self._gather(list(map(respell, self.inventory)), self.codes, self.bounds)

    def with_stress_on_vowels(self) -> "Sounds":
        """Move each stress mark to its syllable's nucleus, wherever it was typed."""
        bare = [segment.lstrip(STRESS_MARKS) for segment in self.inventory]
        stresses = [s.removesuffix(rest) for s, rest in zip(self.inventory, bare, strict=True)]
        nuclei = [bool(s) and (kind_of(s) is Kind.VOWEL or SYLLABIC in s) for s in bare]
        is_astray = np.logical_and(list(map(bool, stresses)), np.logical_not(nuclei))
        marked = np.flatnonzero(is_astray.take(self.codes))
        if not len(marked):
            return self
        nucleus_at = np.append(np.flatnonzero(np.array(nuclei).take(self.codes)), len(self.codes))
        targets = nucleus_at[np.searchsorted(nucleus_at, marked)]
        in_form = targets < self.bounds[np.searchsorted(self.bounds, marked, side="right")]
        # Where two marks precede one nucleus, only the nearer moves.
        moves = in_form & np.append(targets[1:] != targets[:-1], True)
        marked, targets = marked[moves], targets[moves]
        size = len(bare)
        pairs, pair_of = np.unique(
            self.codes[marked] * size + self.codes[targets], return_inverse=True
        )
        stressed = [stresses[pair // size] + self.inventory[pair % size] for pair in pairs.tolist()]
        codes = self.codes.copy()
        codes[marked] += size
        codes[targets] = 2 * size + pair_of
        return self._gather([*self.inventory, *bare, *stressed], codes, self.bounds)


def checksum(symbol: str) -> int:
    """Return a 32-bit number for a symbol that is the same in every atlas."""
    return zlib.crc32(symbol.encode(errors="surrogatepass"))
