"""From an atlas to distances in one call."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ncdialect._util.files import PathLike
from ncdialect._util.threads import limited_to
from ncdialect.aligned import AlignedGenerator
from ncdialect.compressors import Compressor, CompressorLike, as_compressor
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.newcomers import read_like
from ncdialect.data.rectangle import DistanceRectangle
from ncdialect.data.texts import Texts
from ncdialect.engine import DistanceEngine
from ncdialect.errors import InputError, listed, quietly, warn
from ncdialect.generators.protocols import TextGenerator
from ncdialect.generators.registry import GeneratorLike, as_generator
from ncdialect.generators.word_list import WordListGenerator
from ncdialect.io.model_file import read_model, write_model

if TYPE_CHECKING:
    from concurrent.futures import Executor

_SITES_PROBED = 3


def distances(
    atlas: Atlas,
    generator: GeneratorLike | None = None,
    compressor: CompressorLike | None = None,
    *,
    cache: PathLike | None = None,
    workers: int | None = None,
    executor: "Executor | None" = None,
) -> DistanceMatrix:
    """Return the normalised compression distance between every two sites.

    By default the texts and the compressor are the aligned ones. Given only a byte compressor,
    the texts are word lists; given only another generator, the compressor is the one it prefers.
    """
    generator, chosen = _chosen(generator, compressor)
    texts = _generated(generator, atlas, workers)
    engine = DistanceEngine(chosen or _compressor_for(generator, texts), cache, workers, executor)
    return engine.matrix(texts)


@attrs.frozen(eq=False, repr=False)
class Model:
    """An atlas, its texts, and a generator and a compressor that are fitted to it."""

    atlas: Atlas
    generator: TextGenerator
    compressor: Compressor
    texts: Texts

    def engine(self) -> DistanceEngine:
        """Return an engine with the fitted compressor."""
        return DistanceEngine(self.compressor)

    def distances(self) -> DistanceMatrix:
        """Return the distances between the atlas's own sites."""
        return self.engine().matrix(self.texts)

    def distances_from(self, newcomers: Atlas) -> DistanceRectangle:
        """Return the distance from each site of another atlas to each of the model's own.

        The model stays as it is, so no other distance moves. An atlas that was read with no
        notation of its own is read as the model's was.
        """
        newcomers = read_like(self.atlas, checked_atlas(newcomers))
        if not hasattr(self.generator, "fit"):
            self._check_sites_stand_alone()
            newcomers = _on_items(newcomers, self.atlas)
        return self.engine().between(self.generator.generate(newcomers), self.texts)

    def save(self, path: PathLike) -> Path:
        """Write the model, with its atlas, to a file that `load_model` reads."""
        return write_model(path, (self.atlas, self.generator, self.compressor, self.texts))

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
    atlas: Atlas, generator: GeneratorLike | None = None, compressor: CompressorLike | None = None
) -> Model:
    """Fit a generator and a compressor to an atlas. The defaults are those of `distances`."""
    generator, chosen = _chosen(generator, compressor)
    if hasattr(generator, "fit"):
        generator = as_generator(generator.fit(checked_atlas(atlas)))
    texts = _generated(generator, atlas)
    engine = DistanceEngine(chosen or _compressor_for(generator, texts)).fit(texts)
    return Model(atlas, generator, engine.compressor, texts)


def load_model(path: PathLike) -> Model:
    """Read a model that `Model.save` wrote."""
    return Model(*read_model(path))


def default_generator(compressor: Compressor | None) -> TextGenerator:
    """Return the generator that a compressor prefers, word lists if none, or else the default."""
    if compressor is None:
        return AlignedGenerator()
    return as_generator(getattr(compressor, "preferred_generator", None) or WordListGenerator())


def _chosen(
    generator: GeneratorLike | None, compressor: CompressorLike | None
) -> tuple[TextGenerator, Compressor | None]:
    chosen = None if compressor is None else as_compressor(compressor)
    return default_generator(chosen) if generator is None else as_generator(generator), chosen


def _generated(generator: TextGenerator, atlas: Atlas, workers: int | None = None) -> Texts:
    with limited_to(workers):
        return Texts.of(generator.generate(checked_atlas(atlas)))


def _compressor_for(generator: TextGenerator, texts: Texts) -> Any:
    wishes = (getattr(owner, "preferred_compressor", None) for owner in (generator, texts.store))
    return next(filter(None, wishes), "zstd")


def _on_items(new: Atlas, old: Atlas) -> Atlas:
    """Give new sites the old atlas's list of items, from which a corpus takes its order."""
    numbers = {item: number for number, item in enumerate(old.items)}
    rows = np.array([numbers.get(item, -1) for item in new.items])[new.variants.item]
    if (rows < 0).all():
        raise InputError(
            f"The new sites have none of the items of the model, such as {listed(old.items, 3)}. "
            f"They have {listed(new.items, 3)}."
        )
    if unknown := [name for name in new.items if name not in old.item_index]:
        warn(f"The model was not fitted to {listed(unknown)}; these items are left out.")
    variants = attrs.evolve(new.variants, item=rows).rows(rows >= 0)
    return attrs.evolve(new, items=old.items, variants=variants)
