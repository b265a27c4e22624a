"""Whether a compressor can see x from y. Where it cannot, every distance is near 1."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress

import numpy as np

from ncdialect._util.arrays import Floats
from ncdialect.compressors import Compressor, PairSizes
from ncdialect.compressors.standard import ZstdCompressor
from ncdialect.engine.entries import Entry
from ncdialect.engine.formula import apply_formula, ncd_from_sizes
from ncdialect.engine.sizer import Sizer
from ncdialect.errors import LimitError, warn

FAR_FROM_COPY = 0.1
BLIND = 0.9
_SMALLEST_WINDOW = 4096
_PROBE_BYTES = 1024
_FEWEST_BYTES = 200
# Unequal lengths alone put two texts at least 1 − shorter/longer apart.
_UNEQUAL = 1.5
# A text that shrinks more than this is all repeats, and its copy costs as much however well seen.
_ALL_REPEATS = 50


def check_window(compressor: Compressor, entries: Sequence[Entry]) -> None:
    """Refuse texts that are longer than the compressor's declared window."""
    window, longest = getattr(compressor, "window", None), max(entries, key=lambda e: len(e.whole))
    if window is not None and len(longest.whole) > window:
        raise _too_long(compressor.name, longest, f"{window:,}")


def check_copies(sizer: Sizer, entries: Sequence[Entry]) -> None:
    """Refuse a compressor that turns out to be blind to a text's copy."""

    def from_copies(texts: Sequence[Entry]) -> Floats:
        return apply_formula(sizer.name, ncd_from_sizes, *sizer.copy_sizes(texts))

    def sees(text: bytes, length: int) -> bool:
        return bool(from_copies([Entry.of(text[:length])])[0] < BLIND / 2)

    for entry in compress(entries, from_copies(entries) >= BLIND):
        length = len(entry.whole)
        if length > _SMALLEST_WINDOW and sizer.text_sizes([entry]).item(0) > length / _ALL_REPEATS:
            if sees(entry.whole, _PROBE_BYTES):
                seen, _ = edge_of_window(partial(sees, entry.whole), _PROBE_BYTES, length)
                raise _too_long(sizer.name, entry, f"about {round(seen, 2 - len(str(seen))):,}")
            break


def check_longest(sizer: Sizer, entries: Sequence[Entry]) -> None:
    """Check that the longest text's copy is seen, if any window could be too small for it."""
    longest = max(entries, key=lambda e: len(e.whole))
    if len(longest.whole) > _SMALLEST_WINDOW:
        check_copies(sizer, [longest])


def warn_of_far_copies(compressor: Compressor, labels: Sequence[str], copies: PairSizes) -> None:
    """Warn if a text is far from its own copy. NCD judges that, as CDM puts a copy at 0.5."""
    distances = apply_formula(compressor.name, ncd_from_sizes, *copies)
    far = np.abs(distances) >= FAR_FROM_COPY
    if not far.any():
        return
    worst = int(np.abs(distances).argmax())
    name = compressor.name
    has_rival = getattr(compressor, "accepts_any_bytes", True) and name != ZstdCompressor.name
    remedy = 'compressor="zstd"' if has_rival else "More words"
    warn(
        f"The compressor {name!r} puts {labels[worst]!r} {distances[worst]:.2f} from its own copy "
        f"({far.sum()} of {len(far)} texts are at {FAR_FROM_COPY} or more), which blurs small "
        f"distances. {remedy} should bring it nearer."
    )


def warn_of_lengths(name: str, entries: Sequence[Entry]) -> None:
    """Warn where the lengths of plain texts, and not their content, would decide the distances."""
    lengths = [(len(entry.whole), entry.label) for entry in entries]
    (least, shortest), (most, longest) = min(lengths), max(lengths)
    if most > _UNEQUAL * least:
        warn(
            f"{longest!r} is {most / least:.1f} times as long as {shortest!r}. The compressor "
            f"{name!r} puts texts of unequal length far apart whatever they say. Cut them to one "
            "length, or name no compressor if they are running texts."
        )
    if least < _FEWEST_BYTES:
        warn(
            f"{shortest!r} has only {least} bytes. Under about {_FEWEST_BYTES}, the compressor "
            f"{name!r} can hardly tell a near copy from a stranger."
        )


def edge_of_window(sees: Callable[[int], bool], seen: int, unseen: int) -> tuple[int, int]:
    """Narrow a length whose copy is seen, and one whose copy is not, to within 5%."""
    while unseen - seen > max(1, unseen // 20):
        middle = max(round((seen * unseen) ** 0.5), seen + 1)
        seen, unseen = (middle, unseen) if sees(middle) else (seen, middle)
    return seen, unseen


def _too_long(name: str, entry: Entry, limit: str) -> LimitError:
    label, length, widest = entry.label, len(entry.whole), ZstdCompressor()
    remedy = (
        f'Use compressor="zstd", which fits its window to texts of up to {widest.window:,} bytes.'
        if length <= widest.window
        else "No built-in compressor sees so far; shorten the texts."
    )
    return LimitError(
        f"The text of {label!r} has {length:,} bytes, but the compressor {name!r} sees across "
        f"only {limit}, so its distances would all be near 1. {remedy}"
    )
