"""The file that holds a fitted aligned generator and compressor: NumPy arrays and JSON in a zip.

It keeps the texts and code lengths themselves, so old distances stay as they were even if a later
release would fit the atlas differently.
"""

import io
import json
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ncdialect._util.files import PathLike, Source, as_path, write_atomically
from ncdialect.aligned import AlignedCompressor
from ncdialect.aligned.generator import AlignedGenerator, Layout
from ncdialect.aligned.grid import Grid
from ncdialect.aligned.model import CodeBook, Lengths
from ncdialect.data.atlas import Atlas
from ncdialect.data.geometry import Outline
from ncdialect.data.texts import Texts
from ncdialect.data.variants import Variants
from ncdialect.errors import InputError, LimitError, NcdialectError
from ncdialect.generators.encodings import SoundEncoding, get_encoding
from ncdialect.phonetics.alignment import Frame
from ncdialect.phonetics.notation import Notation

FORMAT = "ncdialect model"
FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 8 << 30

_GRID = ("widths", "word_part", "alphabet", "codes", "mixes", "cells")
_VARIANTS = ("site", "item", "form", "derived")

Fitted = tuple[Atlas, AlignedGenerator, AlignedCompressor, Texts]


def write_model(
    path: PathLike, atlas: Atlas, generator: object, compressor: object, texts: Texts
) -> Path:
    """Write an atlas and what was fitted to it."""
    if not (
        isinstance(generator, AlignedGenerator)
        and generator.layout
        and isinstance(compressor, AlignedCompressor)
    ):
        raise InputError("Only the aligned generator with the aligned compressor can be saved.")
    if type(generator.encoding) is not SoundEncoding:
        raise InputError(
            "A model file holds no code, so it could not bring back your own encoding. "
            "get_encoding(table=…) makes one that can be saved."
        )
    book, layout = compressor.fitted_book, generator.layout
    header = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "sites": atlas.sites,
        "items": atlas.items,
        "forms": atlas.variants.forms,
        "segments": atlas.variants.segments,
        "coordinates": atlas.coordinates,
        "groups": atlas.groups,
        "outline": atlas.outline and attrs.astuple(atlas.outline),
        "notation": atlas.notation.settings,
        "encoding": dict(generator.encoding.settings),
        "frequencies": generator.frequencies,
        "parts": layout.items,
        "tiers": layout.tiers,
        "frame": layout.frame.to_lists(),
        "contrastive": compressor.contrastive,
    }
    arrays: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "weights": texts.weights,
        "features": book.features,
        **book.lengths._asdict(),
        **{name: getattr(texts.store, name) for name in _GRID},
        **{name: getattr(atlas.variants, name) for name in _VARIANTS},
    }
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    return write_atomically(path, content.getvalue(), atlas.sources)


def read_model(path: PathLike) -> Fitted:
    """Read what `write_model` wrote."""
    import zipfile

    path = as_path(path)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise LimitError(f"{path} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB.")
        arrays = np.load(io.BytesIO(content), allow_pickle=False)
        header = json.loads(arrays["header"].tobytes())
        if header["format"] != FORMAT:
            raise ValueError(header["format"])
        if header["version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {header['version']}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade ncdialect."
            )
        return _rebuilt(header, arrays, (Source.of(path, content),))
    except NcdialectError:
        raise
    except Exception as error:
        # Damage can surface in zipfile, any of its decoders, numpy or json, each with its errors.
        raise InputError(f"{path} is not a saved ncdialect model, or it is damaged.") from error


def _rebuilt(header: dict[str, Any], arrays: Any, sources: tuple[Source, ...]) -> Fitted:
    variants = Variants(
        forms=tuple(header["forms"]),
        segments=tuple(header["segments"]),
        **{name: arrays[name] for name in _VARIANTS},
    )
    atlas = Atlas(
        header["sites"],
        header["items"],
        variants,
        header["coordinates"],
        header["groups"],
        header["outline"] and Outline(*_tuples(header["outline"])),
        Notation(**header["notation"]),
        sources,
    )
    layout = Layout(
        tuple(header["parts"]), Frame.from_lists(*header["frame"]), tuple(header["tiers"])
    )
    generator = AlignedGenerator(
        get_encoding(**header["encoding"]), header["frequencies"], layout=layout
    )
    grid = Grid(*(arrays[name] for name in _GRID))
    book = CodeBook(grid.widths, arrays["features"], Lengths(*(arrays[n] for n in Lengths._fields)))
    texts = generator.wrap(atlas, layout.items, grid)
    compressor = AlignedCompressor(header["contrastive"], book=book)
    return atlas, generator, compressor, texts.repeated(arrays["weights"])


def _tuples(nested: Any) -> Any:
    return tuple(map(_tuples, nested)) if isinstance(nested, list) else nested
