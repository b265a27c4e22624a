"""The distance engine."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from ncdialect._util.arguments import whole_number
from ncdialect._util.arrays import Floats, Ints
from ncdialect._util.files import PathLike
from ncdialect._util.labels import name_order
from ncdialect._util.threads import limited_to
from ncdialect.compressors import Compressor, CompressorLike, PairSizes, PartSums, as_compressor
from ncdialect.compressors.registry import FunctionCompressor, blaming
from ncdialect.data.axioms import saturation_note
from ncdialect.data.matrix import CondensedMatrix, DistanceMatrix, known_symmetric
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.data.texts import PLAIN_PART, AnyTexts, Texts, are_named, as_bytes
from ncdialect.engine import shared, window_check
from ncdialect.engine.cache import SizeCache
from ncdialect.engine.entries import Entry, entries_of
from ncdialect.engine.formula import (
    FORMULAS,
    FormulaLike,
    apply_formula,
    as_formula,
    check_sizes,
    distances_of,
    formula_name,
    ncd_from_sizes,
)
from ncdialect.engine.part_sums import resampled_distances
from ncdialect.engine.provenance import cache_key, code_digest, result_settings
from ncdialect.engine.sizer import BLOCK_SIDE, Sizer, Stats
from ncdialect.engine.workers import Workers
from ncdialect.errors import CompressorError, InputError, warn

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Sizes(NamedTuple):
    """Compressed sizes in bytes, each as sites × sites and on the parts that a pair shares.

    `sizes.joint["Babek", "Srem"]` is one of them, and `ncd_from_sizes(*sizes)` uses them all.

    Attributes:
        row: C(x), where x is the row's text.
        column: C(y), where y is the column's.
        joint: C(xy), as the mean of both orders. Its diagonal is C(xx).
    """

    row: DistanceMatrix
    column: DistanceMatrix
    joint: DistanceMatrix


class DistanceEngine:
    """Measures the normalised compression distance (Cilibrasi and Vitányi 2005) between texts.

    A pair is sized on the parts that both texts have, and C(xy) is the mean of both orders.
    Only `compressor` and `formula` change a distance.

    Args:
        compressor: A name such as "lzma" or "zstd:level=9", a `Compressor`, or a function from
            bytes to bytes.
        cache: An SQLite file that keeps sizes between runs. Without one, up to 128 MiB of them
            are kept in memory.
        workers: The number of threads; by default one for each core that the process may use.
        executor: Any `concurrent.futures.Executor`, in place of threads. `workers` then tells its
            size.
        formula: "ncd"; "cdm", C(xy) / (C(x) + C(y)); "clm", 1 − (C(x) + C(y) − C(xy)) / C(xy); or
            a function like `ncd_from_sizes`, which works on arrays element by element.

    Example:
        >>> import ncdialect as nd
        >>> texts = nd.WordListGenerator().generate(nd.simulate_atlas(n_sites=6, n_items=60))
        >>> nd.DistanceEngine("zstd").matrix(texts).values.shape
        (6, 6)
    """

    def __init__(
        self,
        compressor: CompressorLike = "zstd",
        cache: PathLike | None = None,
        workers: int | None = None,
        executor: "Executor | None" = None,
        *,
        formula: FormulaLike = "ncd",
    ) -> None:
        if workers is not None:
            whole_number("workers", workers, 1)
        if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
            raise InputError(
                f"executor must be a running concurrent.futures.Executor, not {executor!r}."
            )
        if cache is not None and not isinstance(cache, str | os.PathLike):
            raise InputError(f"cache must be the path of a file, such as sizes.db, not {cache!r}.")
        self._compressor, self._formula = as_compressor(compressor), as_formula(formula)
        self._cache = SizeCache(None if cache is None else Path(cache).expanduser().absolute())
        self._workers, self._executor = workers, executor
        self._stats = Stats()
        # An analysis resamples the same texts twice: for its borders, and for its firmness.
        self._last_sums: tuple[Texts, PartSums] | None = None
        if isinstance(self._compressor, FunctionCompressor) and self._compressor.version is None:
            self._keep_in_memory("FunctionCompressor(function, name=…, version=…) names one")
        unversioned = self._cache.path and getattr(self._compressor, "version", None) is None
        self._code = (code_digest(self._compressor),) if unversioned else ()

    @property
    def compressor(self) -> Compressor:
        """The compressor, which is fitted if this engine came from `fit`."""
        return self._compressor

    @property
    def stats(self) -> Stats:
        """The work done so far, here and by the engines that `fit` returned."""
        return attrs.evolve(self._stats)

    def fit(self, texts: AnyTexts) -> "DistanceEngine":
        """Fit the compressor's window or model once. An unfitted engine fits anew for each call.

        Args:
            texts: The texts to fit it to.

        Returns:
            An engine with the fitted compressor, which shares this one's cache and workers.
        """
        if not hasattr(self._compressor, "fit"):
            return self
        with blaming(self._compressor.name), limited_to(self._workers):
            fitted = as_compressor(self._compressor.fit(Texts.of(texts)))
            if fitted is self._compressor:
                return self
            hides_its_model = fitted.settings == self._compressor.settings
        engine = copy.copy(self)
        engine._compressor, engine._last_sums = fitted, None
        if hides_its_model:
            engine._keep_in_memory("its settings must show what fit() changed")
        return engine

    def with_formula(self, formula: FormulaLike) -> "DistanceEngine":
        """Change the formula, and keep the sizes that are known.

        Args:
            formula: As for the engine itself.

        Returns:
            An engine that shares this one's compressor, cache and workers.
        """
        engine = copy.copy(self)
        engine._formula = as_formula(formula)
        return engine

    def size(self, text: bytes | str) -> float:
        """Compress one text.

        Args:
            text: Bytes, or a `str` to write as UTF-8.

        Returns:
            C(x), in bytes.

        Raises:
            CompressorError: The compressor fails, or needs a model from `fit` first.
        """
        text = as_bytes(text)
        with self._fit_window(text)._sizer(here=True) as sizer:
            return sizer.text_sizes([Entry.of(text)]).item(0)

    def ncd(self, x: bytes | str, y: bytes | str) -> float:
        """Measure one pair by the engine's formula. For many, `matrix` and `between` are faster.

        Args:
            x: Bytes, or a `str` to write as UTF-8.
            y: The other text.

        Returns:
            Their distance.

        Raises:
            InputError: A text is empty.
            LimitError: A text outgrows the compressor's window.
            CompressorError: The compressor fails, or needs a model from `fit` first.

        Example:
            >>> import ncdialect as nd
            >>> engine, text = nd.DistanceEngine("zlib"), "the quick brown fox jumps over a dog"
            >>> engine.ncd(text, text) < engine.ncd(text, "pack my box with five dozen jugs")
            True
        """
        pair = Entry.of(as_bytes(x), "x"), Entry.of(as_bytes(y), "y")
        shorter, longer = sorted(pair, key=lambda entry: len(entry.whole))
        if not shorter.whole:
            raise InputError(f"The text {shorter.label} is empty, and so has no distance.")
        engine = self._fit_window(longer.whole)
        window_check.check_window(engine._compressor, pair)
        with engine._sizer(here=True) as sizer:
            sizes = sizer.one_pair(*pair)
            # Either the texts are unrelated, or the compressor is blind.
            if apply_formula(sizer.name, ncd_from_sizes, *sizes).item() >= window_check.BLIND:
                window_check.check_longest(sizer, [longer])
        return apply_formula(sizer.name, self._formula, *sizes).item()

    def matrix(self, texts: AnyTexts) -> DistanceMatrix:
        """Measure the distance between every two texts.

        It warns where a pair shares under 10 items and under half of all, where a text is 0.1 or
        more from its own copy by NCD, and where the distances are saturated.

        Args:
            texts: A generator's `Texts`, any `{name: bytes or str}`, a pandas series, or a list,
                whose texts are named "0", "1" and so on.

        Returns:
            The distances, with a diagonal of 0 under any formula.

        Raises:
            InputError: There is one text, or an empty one, or two share no part.
            LimitError: A text outgrows a window, or the matrix the memory (unchecked on Windows).
            CompressorError: The compressor raises, or gives a size that is negative or no number.
            CacheError: The cache file is corrupt, foreign, newer or read-only.
        """
        texts = _as_texts(texts)
        with limited_to(self._workers):
            counts = shared.shared_items(texts.labels, texts.present)
        engine = self.fit(texts)
        values, self_distances = map(engine._distances, engine._sizes(texts, texts))
        np.fill_diagonal(values, 0)
        _warn_if_saturated(values, settings := engine._settings(texts))
        matrix = DistanceMatrix(
            texts.labels,
            values,
            settings=settings,
            shared_items=counts,
            self_distances=self_distances,
            sources=texts.sources,
        )
        # A user's formula, or a plugin's table of sizes, is not taken on trust.
        is_ours = type(engine._compressor).__module__.startswith("ncdialect.")
        return known_symmetric(matrix) if is_ours and self._formula in FORMULAS.values() else matrix

    def sizes(self, texts: AnyTexts) -> Sizes:
        """Give the compressed sizes that `matrix` is worked out from. Known ones are recalled.

        Args:
            texts: As for `matrix`.

        Returns:
            C(x), C(y) and C(xy) for every two texts.

        Raises:
            NcdialectError: As for `matrix`.

        Example:
            >>> import ncdialect as nd
            >>> texts = nd.WordListGenerator().generate(nd.simulate_atlas(n_sites=6, n_items=60))
            >>> sizes = nd.DistanceEngine("zstd").sizes(texts)
            >>> sizes.row["site-1", "site-2"] < sizes.joint["site-1", "site-2"]
            True
        """
        texts = _as_texts(texts)
        with limited_to(self._workers):
            counts = shared.shared_items(texts.labels, texts.present)
        tables, _ = self.fit(texts)._sizes(texts, texts)
        labelled = partial(DistanceMatrix, texts.labels, shared_items=counts, sources=texts.sources)
        return Sizes(*(labelled(check_sizes(self._compressor.name, table)) for table in tables))

    def between(self, rows: AnyTexts, columns: AnyTexts) -> DistanceRectangle:
        """Measure from each of some texts to each of others, and size no other pair.

        Args:
            rows: The texts to measure from.
            columns: The texts to measure to. An unfitted model is fitted to these alone, so the
                rows do not move it.

        Returns:
            The distances. A site with the same name and text on both sides is 0 from itself.

        Raises:
            NcdialectError: As for `matrix`.
        """
        return self._between(_as_texts(rows), _as_texts(columns), _have_names(rows, columns))

    def _between(self, rows: Texts, columns: Texts, have_names: bool) -> DistanceRectangle:
        with limited_to(self._workers):
            counts = shared.shared_items_between(rows, columns)
        engine = self._fit_between(rows, columns)
        values = engine._distances(engine._sizes(rows, columns)[0])
        for row, column in _same_sites(rows, columns) if have_names else ():
            values[row, column] = 0
        _warn_if_saturated(values, settings := engine._settings(columns))
        return DistanceRectangle(
            rows.labels,
            columns.labels,
            values,
            settings=settings,
            shared_items=counts,
            sources=tuple(dict.fromkeys(columns.sources + rows.sources)),
        )

    def nearest(
        self, rows: AnyTexts, columns: AnyTexts, count: int = 5
    ) -> dict[str, list[tuple[str, float]]]:
        """Find each row's nearest columns, holding the distances of only 512 rows at a time.

        Args:
            rows: The texts to measure from.
            columns: The texts to search. A site is not its own neighbour.
            count: How many to keep for each row.

        Returns:
            `{row: [(column, distance), …]}`, nearest first.

        Raises:
            NcdialectError: As for `matrix`.
        """
        whole_number("count", count, 1)
        have_names, rows, columns = _have_names(rows, columns), _as_texts(rows), _as_texts(columns)
        shared.refuse_no_texts(rows, columns)
        engine = self._fit_between(rows, columns)
        found: dict[str, list[tuple[str, float]]] = {}
        for top in range(0, len(rows), BLOCK_SIDE):
            some = rows.subset(rows.labels[top : top + BLOCK_SIDE])
            band = engine._between(some, columns, have_names)
            found |= {label: band.nearest(label, count) for label in band.rows}
        return found

    def release(self) -> None:
        """Free the tables that are kept from one call of `resampled` to the next."""
        self._last_sums = None

    def resampled(self, texts: Texts, draws: Sequence[Ints]) -> Iterator[DistanceMatrix]:
        """Yield the matrix of `texts.repeated(draw)` for each draw, under one fitted compressor.

        Args:
            texts: Texts in parts, such as a generator's.
            draws: For each resample, how many times each part counts.

        Raises:
            InputError: A draw leaves two texts with no part in common.
        """
        engine = self.fit(texts)
        compressor = engine._compressor
        # Only half of the pairs are summed, and a user's formula need not be symmetric.
        if not hasattr(compressor, "part_sizes") or self._formula not in FORMULAS.values():
            yield from (engine.matrix(texts.repeated(draw)) for draw in draws)
            return
        if engine._last_sums is None or engine._last_sums[0] is not texts:
            with blaming(compressor.name), limited_to(self._workers):
                engine._last_sums = texts, compressor.part_sizes(texts)
        parts, least_saved = engine._last_sums[1]
        for draw in draws:
            shared.refuse_disjoint(texts.labels, texts.present[:, draw > 0])
        order, settings = name_order(texts.labels), engine._settings(texts)
        triangles = resampled_distances(
            PartSums([part._replace(cell=part.cell[order]) for part in parts], least_saved),
            texts.present[order],
            [draw * texts.weights for draw in draws],
            partial(apply_formula, compressor.name, self._formula),
        )
        for draw in draws:
            with limited_to(self._workers):
                triangle = next(triangles)
            present = texts.present[:, draw > 0]
            counts = partial(shared.count_shared, present, present)
            yield CondensedMatrix.of(texts.labels, triangle, settings, counts)

    def __repr__(self) -> str:
        cache = f", cache {self._cache.path}" if self._cache.path else ""
        return f"<DistanceEngine: {self._compressor.name}{cache}>"

    def _settings(self, texts: Texts) -> dict[str, Any]:
        return {**result_settings(self._compressor, texts), "formula": formula_name(self._formula)}

    def _distances(self, sizes: PairSizes) -> Floats:
        with limited_to(self._workers):
            return distances_of(self._compressor.name, sizes, self._formula)

    def _sizes(self, rows: Texts, columns: Texts) -> tuple[PairSizes, PairSizes]:
        """Size all pairs, and the smaller side's texts with their copies; check the compressor."""
        compressor: Any = self._compressor
        name, probed = compressor.name, min(rows, columns, key=len)
        if hasattr(compressor, "pair_sizes"):
            with blaming(name), limited_to(self._workers):
                copies = _shaped(name, map(np.array, compressor.copy_sizes(probed)), len(probed))
                window_check.warn_of_far_copies(compressor, probed.labels, copies)
                sizes = compressor.pair_sizes(rows, columns)
                return _shaped(name, sizes, len(rows), len(columns)), copies
        down, across = entries_of(rows) * 2 if rows is columns else entries_of(rows, columns)
        fewer = min(down, across, key=len)
        window_check.check_window(compressor, down + across)
        with self._sizer() as sizer:
            window_check.check_copies(sizer, fewer)
            window_check.check_longest(sizer, down + across)
            copies = sizer.copy_sizes(fewer)
            window_check.warn_of_far_copies(compressor, probed.labels, copies)
            if rows is columns and rows.parts == (PLAIN_PART,):
                window_check.warn_of_lengths(name, down)
            return sizer.pair_sizes(down, across), copies

    @contextmanager
    def _sizer(self, here: bool = False) -> Iterator[Sizer]:
        compressor = self._compressor
        count, executor = (1, None) if here else (self._workers, self._executor)
        with Workers(compressor, count, executor) as workers:
            key = cache_key(compressor, *self._code)
            yield Sizer(compressor.name, key, self._cache, workers, self._stats)

    def _fit_window(self, text: bytes) -> "DistanceEngine":
        """Fit a window to a lone text. A model needs more than that, and is left to raise."""
        return self.fit({"": text}) if _window(self._compressor) else self

    def _fit_between(self, rows: Texts, columns: Texts) -> "DistanceEngine":
        engine = self.fit(columns)
        if engine is self or not _window(engine._compressor):
            return engine
        return max(engine, self.fit(rows), key=lambda fitted: _window(fitted._compressor))

    def _keep_in_memory(self, remedy: str) -> None:
        """Give a compressor whose key could also be another's a cache of its own."""
        if self._cache.path:
            warn(
                f"{self._cache.path} is not used, because nothing tells this "
                f"{self._compressor.name!r} from another version of it: {remedy}."
            )
        self._cache = SizeCache()


def _warn_if_saturated(values: Floats, settings: Mapping[str, Any]) -> None:
    if note := saturation_note(values, settings):
        warn(note)


def _shaped(name: str, tables: Iterable[Floats], *shape: int) -> PairSizes:
    sizes = PairSizes(*tables)
    if any(table.shape != shape for table in sizes):
        raise CompressorError(f"The compressor {name!r} must give three arrays of shape {shape}.")
    return sizes


def _window(compressor: Compressor) -> int:
    return getattr(compressor, "window", None) or 0


def _as_texts(texts: AnyTexts) -> Texts:
    texts = Texts.of(texts)
    texts.index.positions(())  # Refuses duplicate names before any work is done.
    return texts


def _have_names(rows: AnyTexts, columns: AnyTexts) -> bool:
    """Tell whether one name on both sides means one site, as a place in two lists does not."""
    return rows is columns or (are_named(rows) and are_named(columns))


def _same_sites(rows: Texts, columns: Texts) -> Sequence[tuple[int, int]]:
    """Find the sites that are on both sides, with the same name and the same text."""
    namesakes = [(r, columns.index[name]) for r, name in enumerate(rows) if name in columns]
    return [
        (row, column)
        for row, column in namesakes
        if (rows.store is columns.store and rows.rows[row] == columns.rows[column])
        or rows.text(row) == columns.text(column)
    ]
