"""From an atlas to distances in one call."""

from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from ncdialect._util.files import PathLike
from ncdialect.aligned import AlignedCompressor
from ncdialect.aligned.generator import AlignedGenerator
from ncdialect.aligned.grid import Grid
from ncdialect.aligned.storage import read_model, write_model
from ncdialect.compressors import Compressor, CompressorLike, as_compressor
from ncdialect.data.atlas import Atlas, checked_atlas
from ncdialect.data.matrix import DistanceMatrix
from ncdialect.data.newcomers import read_like
from ncdialect.data.texts import Texts
from ncdialect.engine import DistanceEngine, DistanceRectangle
from ncdialect.errors import InputError
from ncdialect.generators.protocols import TextGenerator
from ncdialect.generators.word_list import WordListGenerator

if TYPE_CHECKING:
    from concurrent.futures import Executor


def distances(
    atlas: Atlas,
    generator: TextGenerator | None = None,
    compressor: CompressorLike | None = None,
    *,
    cache: PathLike | None = None,
    workers: int | None = None,
    executor: "Executor | None" = None,
) -> DistanceMatrix:
    """Return the normalised compression distance between every two sites.

    By default the texts and the compressor are the aligned ones. Given only a byte compressor,
    the texts are word lists; given only another generator, the compressor is zstd.
    """
    generator, compressor = _chosen(generator, compressor)
    texts = Texts.of(generator.generate(checked_atlas(atlas)))
    engine = DistanceEngine(
        compressor or _compressor_for(texts), cache=cache, workers=workers, executor=executor
    )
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
        if not hasattr(self.generator, "fit"):
            raise InputError(
                f"{type(self.generator).__name__} cannot be fitted, so it would write new sites "
                "in another way than the old. Generate both from one atlas, and use "
                "DistanceEngine.between."
            )
        newcomers = read_like(self.atlas, checked_atlas(newcomers))
        return self.engine().between(self.generator.generate(newcomers), self.texts)

    def save(self, path: PathLike) -> Path:
        """Write an aligned model, with its atlas, to a file that `load_model` reads."""
        return write_model(path, self.atlas, self.generator, self.compressor, self.texts)

    def __repr__(self) -> str:
        return f"<Model: {self.compressor.name} on {self.texts!r}>"


def fit(
    atlas: Atlas, generator: TextGenerator | None = None, compressor: CompressorLike | None = None
) -> Model:
    """Fit a generator and a compressor to an atlas. The defaults are those of `distances`."""
    generator, compressor = _chosen(generator, compressor)
    if hasattr(generator, "fit"):
        generator = generator.fit(checked_atlas(atlas))
    texts = Texts.of(generator.generate(checked_atlas(atlas)))
    engine = DistanceEngine(compressor or _compressor_for(texts)).fit(texts)
    return Model(atlas, generator, engine.compressor, texts)


def load_model(path: PathLike) -> Model:
    """Read a model that `Model.save` wrote."""
    return Model(*read_model(path))


def default_generator(compressor: Compressor | None) -> TextGenerator:
    """Return the word list for a byte compressor, and otherwise the aligned generator."""
    takes_bytes = compressor is not None and getattr(compressor, "accepts_any_bytes", True)
    return WordListGenerator() if takes_bytes else AlignedGenerator()


def _chosen(
    generator: TextGenerator | None, compressor: CompressorLike | None
) -> tuple[TextGenerator, Compressor | None]:
    chosen = None if compressor is None else as_compressor(compressor)
    if generator is None:
        generator = default_generator(chosen)
    if isinstance(generator, type) or not hasattr(generator, "generate"):
        raise InputError(
            f"A generator is an object such as WordListGenerator(), not {generator!r}."
        )
    return generator, chosen


def _compressor_for(texts: Texts) -> CompressorLike:
    return AlignedCompressor() if isinstance(texts.store, Grid) else "zstd"
