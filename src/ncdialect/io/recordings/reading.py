"""Read a folder of recorded words as an atlas."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ncdialect._util.arguments import seeded, whole_number
from ncdialect._util.arrays import Ints, factorise
from ncdialect._util.files import PathLike, Source, as_path
from ncdialect._util.labels import as_names
from ncdialect._util.progress import Progress
from ncdialect._util.threads import limited_to
from ncdialect.data.atlas import Atlas
from ncdialect.data.reading import Reading
from ncdialect.data.site_map import SiteMap, map_of_rows
from ncdialect.data.variants import Variants
from ncdialect.errors import InputError, listed, require
from ncdialect.io.options import Column
from ncdialect.io.recordings.audio import read_word
from ncdialect.io.recordings.folders import Recording, find_recordings
from ncdialect.io.recordings.frames import DEFAULT_LAYER, DEFAULT_MODEL, FrameFunction, FrameStore
from ncdialect.io.recordings.units import MOST_UNITS, clusterings_for, count_units
from ncdialect.io.sites.reading import SiteFiles, read_sites

_FAULTS_SHOWN = 20


def read_recordings(
    folder: PathLike,
    sites: SiteFiles | None = None,
    *,
    model: PathLike | FrameFunction | None = None,
    layer: int | None = None,
    by: str | Iterable[str] | None = None,
    cache: PathLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    columns: Mapping[str, Column] | None = None,
    encoding: str | None = None,
) -> Atlas:
    """Read recordings of single words as an atlas, with no transcription.

    A speech model turns each recording into frames, and each word's frames are clustered into
    units. A site's units are its variants of that word. They mean nothing outside this atlas, so
    read all the sites that are to be compared in one call.

    Args:
        folder: It holds `SITE/ITEM.wav` or `SITE/SPEAKER/ITEM.wav`, or FLAC or MP3 files.
        sites: Files of positions and groups, as for `read_sites`.
        model: The Hugging Face name or the folder of a wav2vec 2.0, HuBERT, WavLM or Whisper model;
            by default `facebook/wav2vec2-base-960h`. These need the `speech` extra. Or a function
            from a word's samples (mono, float32, 16,000 a second) to an array of frames × features.
        layer: The model's layer, counted from 1. By default it is a quarter of the way up, and for
            Whisper two thirds.
        by: `"speaker"` gives each speaker a row. By default a site's speakers weigh equally in one.
        cache: A folder that keeps the frames, so that no recording is encoded twice.
        seed: The same seed gives the same atlas.
        workers: The number of threads; by default one for each core.
        columns: The headers in the files of sites, as for `read_sites`.
        encoding: The code page of those files, if they are not Unicode.

    Returns:
        A categorical atlas with an item for each word. Its `reading` says how it was made.

    Raises:
        InputError: A file is damaged or silent, or the model cannot be used.
        LimitError: A file lasts over 30 seconds, or its speech over 5.
        MissingExtraError: The `speech` extra is needed or, for a function, the `audio` extra.
    """
    folder, random, keys = as_path(folder), seeded(seed), set(as_names(by or ()))
    if unknown := keys - {"site", "speaker"}:
        raise InputError(f"Recordings are read by 'site' or 'speaker', not by {listed(unknown)}.")
    if layer is not None:
        layer = whole_number("layer", layer, 1)
        if callable(model):
            raise InputError("layer= is for a pretrained model, and not for a function.")
    if model is None or model == DEFAULT_MODEL:
        model, layer = DEFAULT_MODEL, layer or DEFAULT_LAYER
    if cache is not None and as_path(cache).is_file():
        raise InputError(f"{cache} is a file, but the cache of recordings is a folder.")

    recordings = find_recordings(folder)
    require("soundfile", "audio" if callable(model) else "speech")
    voices = [f"{own.site}/{own.speaker}" if own.speaker else own.site for own in recordings]
    homes = [own.site for own in recordings]
    rows = voices if "speaker" in keys else homes
    labels, row = factorise(rows)
    speakers, speaker = factorise(voices)
    items, item = np.unique([own.item for own in recordings], return_inverse=True)
    known = SiteMap()
    if sites is not None:
        known = read_sites(sites, dict.fromkeys(homes), columns=columns, encoding=encoding)
    known = map_of_rows(known, dict(zip(rows, homes, strict=True)))
    attributes = dict(known.attributes)
    if "speaker" in keys:
        for label, own in dict(zip(rows, recordings, strict=True)).items():
            facts = {"site": own.site, "speaker": own.speaker or own.site}
            attributes[label] = {**attributes.get(label, {}), **facts}

    digests = _digests(recordings)
    with limited_to(workers), TemporaryDirectory() if cache is None else nullcontext(cache) as kept:
        files = FrameStore(as_path(kept), model, layer).fill(digests)
        counts = count_units(list(files.values()), row, speaker, item, random)

    notes = [
        f"Encoded {len(recordings):,} recordings with {_described(model, layer)}",
        f"Clustered each word's frames {clusterings_for(len(items))} times into at most "
        f"{MOST_UNITS} units, with seed {seed}",
    ]
    if len(speakers) > len(labels):
        notes.append(f"Pooled {len(speakers)} speakers in {len(labels)} rows with equal weight")
    content = repr([(*own[:3], digests[own.path]) for own in recordings]).encode()
    return Atlas(
        labels,
        items.tolist(),
        _variants(counts),
        known.coordinates,
        known.groups,
        known.outline,
        "categorical",
        (Source.of(folder, content), *known.sources),
        attributes=attributes,
        reading=Reading("recordings", "categorical", {}, notes=tuple(notes)),
    )


def _digests(recordings: Sequence[Recording]) -> dict[Path, bytes]:
    """Decode every file before the slow work starts, and name all the bad ones in one error."""
    digests, faults = {}, []
    with Progress(len(recordings), "file") as progress:
        for own in recordings:
            try:
                digests[own.path] = hashlib.sha256(read_word(own.path).tobytes()).digest()
            except InputError as error:
                faults.append(error.with_traceback(None))
            progress.advance(1)
    if len(faults) > 1:
        lines = [f"{len(faults)} recordings cannot be used:", *map(str, faults[:_FAULTS_SHOWN])]
        raise InputError("\n  ".join(lines + ["…"] * (len(faults) > _FAULTS_SHOWN)))
    if faults:
        raise faults[0]
    return digests


def _described(model: PathLike | FrameFunction, layer: int | None) -> str:
    if callable(model):
        return f"the function {getattr(model, '__name__', type(model).__name__)}"
    # A report is shared, so it names a model's folder without the path to it.
    name = as_path(model).resolve().name if as_path(model).exists() else model
    return f"{f'layer {layer}' if layer else 'the default layer'} of {name}"


def _variants(counts: Sequence[Ints]) -> Variants:
    """Repeat each unit as often as it was counted. No two atlases share a unit's name."""
    tag, columns = hashlib.sha256(), []
    for item, table in enumerate(counts):
        tag.update(table.tobytes())
        cells = np.arange(table.size, dtype=np.int32).repeat(table.ravel())
        site, unit = np.divmod(cells, table.shape[1])
        columns.append((site, np.full_like(site, item), unit))
    site, word, unit = map(np.concatenate, zip(*columns, strict=True))
    names = tuple(f"unit-{tag.hexdigest()[:8]}-{number}" for number in range(unit.max() + 1))
    return Variants(site, word, unit, names, ("",) * len(names)).rows(np.ones(len(unit), bool))
