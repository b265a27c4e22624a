"""The compression distance in one call, and the fitted model behind it."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import attrs

from ncdialect._util.arrays import Ints
from ncdialect._util.files import PathLike
from ncdialect._util.labels import NameIndex, places_of
from ncdialect._util.threads import limited_to
from ncdialect.compressors import Compressor, CompressorLike, as_compressor
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.dataset import Dataset
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.newcomers import alike
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.data.texts import Texts
from ncdialect.data.transcripts import Transcripts, as_dataset
from ncdialect.engine import DistanceEngine, FormulaLike
from ncdialect.errors import InputError, listed, quietly, warn
from ncdialect.generators.protocols import GeneratorLike, TextGenerator, as_generator
from ncdialect.generators.words import WordListGenerator
from ncdialect.io.model_file import read_model, write_model
from ncdialect.methods.aligned import AlignedGenerator
from ncdialect.methods.prose import ProfileGenerator

if TYPE_CHECKING:
    from concurrent.futures import Executor

Data = Dataset | Mapping[str, bytes | str]
"""Word lists, or a text for each site."""

_SITES_PROBED = 3


def distances(
    atlas: Data,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    formula: FormulaLike = "ncd",
    cache: PathLike | None = None,
    workers: int | None = None,
    executor: "Executor | None" = None,
) -> DistanceMatrix:
    """Measure the normalised compression distance between every two sites.

    The method is that of Simov and Osenova (2005): write a text for each site, and compress the
    texts alone and in pairs.

    Args:
        atlas: An `Atlas`, or a text for each site, as from `read_texts`.
        generator: How the texts are written, as an object or a name. By default an atlas is
            aligned, and running texts become profiles. Given only a byte compressor, an atlas
            becomes word lists, and texts stay as they are.
        compressor: A name, a `Compressor`, or a function from bytes to bytes. By default, the one
            that the generator prefers, or else zstd.
        formula: "ncd", "cdm", "clm" or a function of the sizes, as for `DistanceEngine`.
        cache: An SQLite file that keeps a byte compressor's sizes between runs.
        workers: The number of threads; by default one for each usable core.
        executor: A `concurrent.futures.Executor` that runs a byte compressor in place of threads.

    Returns:
        The distances, with a record of how they were made.

    Raises:
        InputError: Two sites have no item in common, or the pieces do not suit the data.
        LimitError: A text outgrows a window, or the matrix the memory (not checked on Windows).

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=12, n_items=40)
        >>> len(nd.distances(atlas).nearest("site-01", 3))
        3
        >>> nd.distances(atlas, nd.WordListGenerator(), "zstd").settings["generator"]["name"]
        'word list'
    """
    *_, texts, chosen = _written(atlas, generator, compressor, workers, fitted=False)
    return DistanceEngine(chosen, cache, workers, executor, formula=formula).matrix(texts)


@attrs.frozen(eq=False, repr=False)
class Model:
    """A generator and a compressor that are fitted to some data. `fit` makes one.

    Attributes:
        data: The atlas, or the running texts.
        generator: The fitted generator.
        compressor: The fitted compressor.
        texts: What the generator wrote for each site.
        formula: What turns sizes into distances.
    """

    data: Dataset
    generator: TextGenerator
    compressor: Compressor
    texts: Texts
    formula: FormulaLike = "ncd"

    @property
    def atlas(self) -> Atlas:
        """The data, where it is an atlas."""
        return checked_atlas(self.data)

    def engine(self) -> DistanceEngine:
        """Return the engine with the fitted compressor, which keeps the sizes that it finds."""
        return self._engine

    @cached_property
    def _engine(self) -> DistanceEngine:
        return DistanceEngine(self.compressor, formula=self.formula)

    def distances(self) -> DistanceMatrix:
        """Return the distances between the model's own sites."""
        return self.engine().matrix(self.texts)

    def distances_from(self, newcomers: Data) -> DistanceRectangle:
        """Place other sites among the model's own, without moving any old distance.

        Args:
            newcomers: Data of the model's own kind. An atlas with no notation of its own is read
                as the model's was, and texts lose what the model's `drop` matches.

        Returns:
            The distances as new sites × old sites.

        Raises:
            InputError: A new site shares no item with an old one, or the generator has no `fit`
                although its text for a site depends on the other sites.

        Example:
            >>> import ncdialect as nd
            >>> atlas = nd.simulate_atlas(n_sites=12, n_items=40)
            >>> model = nd.fit(atlas.without(sites=["site-07"]))
            >>> model.distances_from(atlas.select(["site-07"])).values.shape
            (1, 11)
        """
        return self.engine().between(self.texts_of(newcomers), self.texts)

    def texts_of(self, newcomers: Data) -> Texts:
        """Write other sites' texts as the model's own were written.

        Args:
            newcomers: As for `distances_from`.

        Returns:
            A text for each new site, which the model's engine can measure.
        """
        new: Any = alike(self.data, newcomers)
        if isinstance(new, Atlas) and not hasattr(self.generator, "fit"):
            self._check_sites_stand_alone()
            items = self.atlas.items  # A corpus takes its order from this list.
            if unknown := [name for name in new.items if name not in self.atlas.item_index]:
                warn(f"The model was not fitted to {listed(unknown)}; these items are left out.")
            variants = new.variants.renumbered(item=places_of(new.items, items))
            new = attrs.evolve(new, items=items, variants=variants)
        return Texts.of(self.generator.generate(new))

    def save(self, path: PathLike) -> Path:
        """Write the model to a file that `load_model` reads. It holds all the forms or texts.

        Args:
            path: The file, which is replaced whole or not at all.

        Returns:
            The path.

        Raises:
            InputError: A piece is not `Saveable`, or the path is one of the inputs.

        Example:
            >>> import ncdialect as nd
            >>> model = nd.fit(nd.simulate_atlas(n_sites=12, n_items=40))
            >>> nd.load_model(model.save("survey.model")).distances() == model.distances()
            True
        """
        return write_model(path, attrs.astuple(self, recurse=False))

    def __repr__(self) -> str:
        return f"<Model: {self.compressor.name} on {self.texts!r}>"

    def _check_sites_stand_alone(self) -> None:
        """Write a few of the old sites without the others, and see that their texts hold."""
        some = self.atlas.sites[1:][-_SITES_PROBED:] or self.atlas.sites
        with quietly():
            again = Texts.of(self.generator.generate(self.atlas.select(some)))
        # One may differ in the code of a rare sound, where two hashes met in the whole atlas.
        if 2 * sum(again[site] != self.texts[site] for site in some) > len(some):
            raise InputError(
                f"{type(self.generator).__name__}'s text for a site depends on the other sites, "
                "so new ones would be written in another way than the old. Give it a fit method, "
                "or generate both from one atlas and use DistanceEngine.between."
            )


def fit(
    atlas: Data,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    formula: FormulaLike = "ncd",
) -> Model:
    """Keep what `distances` learns, to place new sites, explain many pairs or save it.

    Args:
        atlas: An `Atlas`, or a text for each site.
        generator: As for `distances`.
        compressor: As for `distances`.
        formula: As for `distances`.

    Returns:
        The fitted model.

    Raises:
        InputError: The pieces do not suit the data.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.simulate_atlas(n_sites=12, n_items=40)
        >>> nd.fit(atlas).distances() == nd.distances(atlas)
        True
    """
    return fit_with_engine(atlas, generator, compressor, formula=formula)[0]


def fit_with_engine(
    atlas: Data,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    **options: Any,
) -> tuple[Model, DistanceEngine]:
    """Also return the engine that did the fitting, which knows if its cache is safe to use."""
    data, generator, texts, chosen = _written(atlas, generator, compressor, options.get("workers"))
    engine = DistanceEngine(chosen, **options).fit(texts)
    model = Model(data, generator, engine.compressor, texts, options.get("formula", "ncd"))
    if not options.get("executor"):  # which the model might outlive
        # A copy shares the sizes that are found, but not the tables for resampling.
        object.__setattr__(model, "_engine", copy(engine))
    return model, engine


def load_model(path: PathLike) -> Model:
    """Read a model that `Model.save` wrote, in this or an earlier release.

    The file holds no code. It names its generator and compressor, which come from the plugins.

    Args:
        path: The file.

    Returns:
        A model that gives the distances that it gave when it was saved.

    Raises:
        InputError: The file is damaged, foreign or newer, or needs a plugin that is absent.
    """
    return Model(*read_model(path))


def default_generator(data: Dataset, compressor: Compressor | None) -> TextGenerator:
    """Return the generator that a compressor prefers, or else the one that suits the data."""
    if preferred := getattr(compressor, "preferred_generator", None):
        return as_generator(preferred)
    if isinstance(data, Atlas):
        return AlignedGenerator() if compressor is None else WordListGenerator()
    is_prose = isinstance(as_dataset(data), Transcripts)
    return ProfileGenerator() if is_prose and not compressor else _AsGiven()


class _AsGiven:
    """Stands in for a generator where texts are compressed as they are."""

    takes_running_texts = True

    def generate(self, texts: Texts) -> Texts:
        return texts

    def saved(self) -> NoReturn:
        raise InputError("A model of texts that are compressed as they are cannot be saved.")


def _written(
    data: Data,
    generator: GeneratorLike | None,
    compressor: CompressorLike | None,
    workers: int | None,
    fitted: bool = True,
) -> tuple[Dataset, TextGenerator, Texts, CompressorLike]:
    """Choose the pieces that were left open, and write the texts."""
    data, chosen = as_dataset(data), None if compressor is None else as_compressor(compressor)
    generator = default_generator(data, chosen) if generator is None else as_generator(generator)
    if isinstance(data, Texts) and not getattr(generator, "takes_running_texts", False):
        raise InputError(
            f"{type(generator).__name__} needs an Atlas. Plain texts take no generator but one "
            "for running texts, such as ProfileGenerator()."
        )
    with limited_to(workers):
        if fitted and hasattr(generator, "fit"):
            generator = as_generator(generator.fit(data))
        texts = Texts.of(generator.generate(data))
    wishes = (getattr(owner, "preferred_compressor", None) for owner in (generator, texts.store))
    return data, generator, texts, chosen or next(filter(None, wishes), "zstd")


def item_of_part(model: Model) -> Ints:
    """Return the item that each part of a model's texts stands for."""
    if not has_part_per_item(model):
        raise InputError(
            "The generator's texts have no part per item, so cannot be sampled or explained."
        )
    return NameIndex(model.data.item_names, "item").positions(model.texts.parts)


def has_part_per_item(model: Model) -> bool:
    """Tell whether a model's texts say which bytes belong to which item."""
    return set(model.texts.parts) <= set(model.data.item_names)
