"""A model's file: NumPy arrays and JSON in a zip, with no code and no pickle.

It keeps the texts and the fitted pieces themselves, so old distances stay as they were even if a
later release would fit the atlas differently.
"""

import datetime
import io
import json
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ncdialect._util.arrays import factorise, offsets
from ncdialect._util.files import PathLike, Source, as_path, write_atomically
from ncdialect.compressors import Compressor, get_compressor
from ncdialect.compressors.protocols import Saved
from ncdialect.data.atlas import Atlas
from ncdialect.data.dataset import Dataset
from ncdialect.data.site_map import Outline
from ncdialect.data.texts import PieceStore, Texts
from ncdialect.data.transcripts import Transcripts
from ncdialect.data.variants import Variants
from ncdialect.engine.formula import FORMULAS, FormulaLike, formula_name
from ncdialect.errors import InputError, NcdialectError, UnknownNameError
from ncdialect.generators.protocols import TextGenerator
from ncdialect.io.tables.opening import open_archive
from ncdialect.phonetics.notation import Notation

FORMAT = "ncdialect model"
FORMAT_VERSION = 3
MAX_UNPACKED_BYTES = 8 << 30

_PIECES = "pieces"
_ATLAS = ("sites", "items", "coordinates", "groups", "attributes")
_VARIANTS = ("site", "item", "form", "forms", "segments", "derived")
_TEXTS = ("labels", "parts", "present", "settings", "weights", "rows")

Fitted = tuple[Dataset, TextGenerator, Compressor, Texts, FormulaLike]


def write_model(path: PathLike, model: Fitted) -> Path:
    """Write a section each for the data, generator, compressor, texts, store and formula.

    A section's arrays are members of the zip, such as `texts.weights`. Its other values go into
    the header.
    """
    data, generator, compressor, texts, formula = model
    if formula_name(formula) not in FORMULAS:
        raise InputError(
            f"The formula {formula_name(formula)} cannot be saved, as a model file holds no code. "
            "Save the model with a named formula, and use model.engine().with_formula(…) later."
        )
    sections = {
        "data": _saved_atlas(data) if isinstance(data, Atlas) else _saved_transcripts(data),
        "generator": _saved("generator", generator),
        "compressor": _saved("compressor", compressor),
        "texts": Saved("texts", {name: getattr(texts, name) for name in _TEXTS}),
        "store": _saved_store(texts.store),
        "formula": Saved(formula_name(formula), {}),
    }
    header: dict[str, Any] = {"format": FORMAT, "version": FORMAT_VERSION}
    members: dict[str, Any] = {}
    for section, (name, values) in sections.items():
        arrays = {key: value for key, value in values.items() if isinstance(value, np.ndarray)}
        members |= {f"{section}.{key}": array for key, array in arrays.items()}
        header[section] = name, {key: values[key] for key in values if key not in arrays}
    content = io.BytesIO()
    try:
        if any(array.dtype.hasobject for array in members.values()):
            raise TypeError("an array holds Python objects")
        members["header"] = np.frombuffer(json.dumps(header, default=_plain).encode(), np.uint8)
    except TypeError as error:
        raise InputError(f"A model file holds only arrays and JSON values: {error}.") from error
    np.savez_compressed(content, **members)
    return write_atomically(path, content.getvalue(), data.sources)


def read_model(path: PathLike) -> Fitted:
    """Read what `write_model` wrote, in this or an earlier release."""
    path = as_path(path)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        open_archive(path, content, MAX_UNPACKED_BYTES).close()
        members = dict(np.load(io.BytesIO(content), allow_pickle=False))
        header = json.loads(members.pop("header").tobytes())
        if header.pop("format") != FORMAT:
            raise ValueError(path)
        if (version := header.pop("version")) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade ncdialect."
            )
        sections = _from_format_1(header | members) if version == 1 else _sections(header, members)
        return _restored(sections, (Source.of(path, content),))
    except UnknownNameError as error:
        raise InputError(f"{path} needs a plugin that is not installed. {error}") from error
    except NcdialectError:
        raise
    except Exception as error:
        # Damage can surface in zipfile, any of its decoders, numpy or json, each with its errors.
        raise InputError(f"{path} is not a saved ncdialect model, or it is damaged.") from error


def _plain(value: object) -> object:
    """Turn the numbers and dates of a data frame into what JSON can hold."""
    if isinstance(value, np.number | np.bool_):
        return value.item()
    if isinstance(value, datetime.date):
        return value.isoformat()
    raise TypeError(f"it was given a {type(value).__name__}")


def _saved(kind: str, piece: Any) -> Saved:
    """Return a piece's own account, or the settings of a compressor that they rebuild."""
    from ncdialect._util.plugins import factory_of

    with suppress(UnknownNameError):
        if hasattr(piece, "saved"):
            saved = Saved(*piece.saved())
            if hasattr(factory_of(kind, saved.name), "restore"):
                return saved
        elif kind == "compressor":
            with suppress(NcdialectError):
                rebuilt = get_compressor(piece.name, **piece.settings)
                if type(rebuilt) is type(piece) and rebuilt.settings == piece.settings:
                    return Saved(piece.name, dict(piece.settings))
    raise InputError(
        f"The {kind} {type(piece).__name__} cannot be saved. A model file holds no code, so it "
        "needs a plugin to offer the class, with the methods of ncdialect.Saveable."
    )


def _saved_store(store: Any) -> Saved:
    if hasattr(store, "saved"):
        return Saved(*store.saved())
    if not isinstance(store, PieceStore):
        raise InputError(f"Texts in a {type(store).__name__} cannot be saved: it has no saved().")
    pieces, piece = factorise([piece for row in store.pieces for piece in row])
    values = _joined(pieces) | {"piece": piece.reshape(len(store.pieces), -1)}
    return Saved(_PIECES, values | {"owner": store.owner, "order": store.order})


def _restored_pieces(values: Mapping[str, Any]) -> PieceStore:
    pieces = _split(values)
    rows = [[pieces[piece] for piece in row] for row in values["piece"].tolist()]
    return PieceStore(rows, values["owner"], values["order"])


def _saved_atlas(atlas: Atlas) -> Saved:
    values = {name: getattr(atlas, name) for name in _ATLAS}
    values |= {name: getattr(atlas.variants, name) for name in _VARIANTS}
    outline = atlas.outline and attrs.astuple(atlas.outline)
    return Saved("atlas", values | {"outline": outline, "notation": atlas.notation.settings})


def _restored_atlas(values: Mapping[str, Any], sources: tuple[Source, ...]) -> Atlas:
    values = {"attributes": None, **values}  # The oldest files have none.
    return Atlas(
        **{name: values[name] for name in _ATLAS},
        variants=Variants(**{name: _tuples(values[name]) for name in _VARIANTS}),
        outline=values["outline"] and Outline(*_tuples(values["outline"])),
        notation=Notation(**values["notation"]),
        sources=sources,
    )


def _saved_transcripts(texts: Any) -> Saved:
    running = Transcripts.of(texts)
    values = {"labels": texts.labels, "attributes": running.attributes, "drop": running.drop}
    return Saved("transcripts", values | _joined(list(texts.values())))


def _restored_transcripts(values: Mapping[str, Any], sources: tuple[Source, ...]) -> Transcripts:
    texts = Transcripts.of(dict(zip(values["labels"], _split(values), strict=True)))
    return attrs.evolve(
        texts, sources=sources, attributes=values["attributes"], drop=values["drop"]
    )


def _joined(pieces: list[bytes]) -> dict[str, Any]:
    bounds = offsets(np.array(list(map(len, pieces))))
    return {"bytes": np.frombuffer(b"".join(pieces), np.uint8), "bounds": bounds}


def _split(values: Mapping[str, Any]) -> list[bytes]:
    return [values["bytes"][start:end].tobytes() for start, end in pairwise(values["bounds"])]


def _tuples(nested: Any) -> Any:
    return tuple(map(_tuples, nested)) if isinstance(nested, list) else nested


def _sections(header: dict[str, Any], members: dict[str, Any]) -> dict[str, Saved]:
    for member, array in members.items():
        section, _, key = member.partition(".")
        header[section][1][key] = array
    return {section: Saved(*saved) for section, saved in header.items()}


def _from_format_1(values: dict[str, Any]) -> dict[str, Saved]:
    """Sort the values of format 1, which held only the aligned method, into sections."""
    settings = {key: values[key] for key in ("encoding", "frequencies", "notation")}
    texts = {
        "labels": values["sites"],
        "parts": values["parts"],
        "present": (values["cells"] >= 0) & (values["weights"] > 0),
        "settings": {"name": "aligned", **settings},
        "weights": values["weights"],
        "rows": np.arange(len(values["sites"])),
    }
    pieces = dict.fromkeys(["generator", "compressor", "store"], Saved("aligned", values))
    # Its sounds were not yet brought to one spelling, so those of new sites must not be either.
    atlas = values | {"notation": {"unify": False, **values["notation"]}}
    return pieces | {"data": Saved("atlas", atlas), "texts": Saved("texts", texts)}


def _restored(sections: Mapping[str, Saved], sources: tuple[Source, ...]) -> Fitted:
    """Rebuild each piece with the installed class of its name: the file chooses no other code."""
    from ncdialect._util.plugins import factory_of

    maker: Any = factory_of("generator", sections["generator"].name)
    packer: Any = factory_of("compressor", sections["compressor"].name)
    name, values = sections["compressor"]
    compressor = (
        packer.restore(values) if hasattr(packer, "restore") else get_compressor(name, **values)
    )
    name, values = sections["store"]
    store = _restored_pieces(values) if name == _PIECES else maker.restore_store(values)
    texts = dict(sections["texts"].values)
    labels, parts = tuple(texts.pop("labels")), tuple(texts.pop("parts"))
    kind, data = sections["data"]
    # Formats 1 and 2 knew no other formula.
    formula: Any = sections["formula"].name if "formula" in sections else "ncd"
    if formula not in FORMULAS:
        raise ValueError(formula)
    return (
        (_restored_atlas if kind == "atlas" else _restored_transcripts)(data, sources),
        maker.restore(sections["generator"].values),
        compressor,
        Texts(labels, parts, store=store, sources=sources, **texts),
        formula,
    )
