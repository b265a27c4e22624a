"""Turn samples into frames, with a pretrained speech model or a user's function, and keep them."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ncdialect._util.files import PathLike, as_path, atomic_file
from ncdialect._util.progress import Progress
from ncdialect._util.threads import thread_map
from ncdialect.errors import InputError, require
from ncdialect.io.recordings.audio import RATE, Samples, read_word
from ncdialect.io.tables.opening import is_folder

Frames = NDArray[np.floating[Any]]
FrameFunction = Callable[[Samples], ArrayLike]

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"
DEFAULT_LAYER = 3

_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
_TEST_SECONDS = 0.3, 3.1


@attrs.frozen
class FrameStore:
    """A folder with a file of frames for each recording, so that few are in memory at once.

    A file is named after the samples and the model, so a changed recording is encoded again.
    """

    folder: Path
    model: PathLike | FrameFunction
    layer: int | None

    def fill(self, recordings: Mapping[Path, bytes]) -> dict[Path, Path]:
        """Encode what is not yet kept, given the samples' digests. Return each file of frames."""
        model = self._identity()
        kept = {
            path: self.folder / f"{hashlib.sha256(model + digest).hexdigest()[:32]}.npy"
            for path, digest in recordings.items()
        }
        wanted = {file: path for path, file in kept.items() if not _is_whole(file)}

        def encode(function: FrameFunction, file: Path) -> None:
            frames = _frames_of(function, read_word(wanted[file]), wanted[file])
            with atomic_file(file) as stream:
                np.save(stream, frames)
            progress.advance(1)

        with Progress(len(wanted), "recording") as progress:
            if callable(self.model):
                for file in wanted:  # A user's function may not be safe on several threads.
                    encode(self.model, file)
            elif wanted:
                with _pretrained(self.model, self.layer) as function:
                    thread_map(lambda file: encode(function, file), wanted)
        return kept

    def _identity(self) -> bytes:
        """Know a function by what it makes of test sounds, and a folder by its files' dates."""
        if callable(self.model):
            time = np.arange(RATE) / RATE
            sweep = np.sin(np.pi * RATE / 2 * time**2) * np.sin(np.pi * time) / 2
            # Functions may differ only in how they pad a short word, or cut a long one.
            sounds = (np.resize(sweep, int(RATE * s)).astype(np.float32) for s in _TEST_SECONDS)
            frames = (_frames_of(self.model, sound, "a test sound").tobytes() for sound in sounds)
            return hashlib.sha256(b"".join(frames)).digest()
        folder = as_path(self.model)
        files = sorted(filter(Path.is_file, folder.iterdir())) if is_folder(folder) else []
        dates = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return ascii((dates or str(self.model), self.layer)).encode()


def _is_whole(file: Path) -> bool:
    try:
        return bool(np.load(file, mmap_mode="r").ndim == 2)
    except (OSError, ValueError, EOFError):
        return False


def _frames_of(function: FrameFunction, samples: Samples, name: object) -> Frames:
    frames = np.asarray(function(samples))
    if frames.ndim != 2 or not frames.size or frames.dtype.kind not in "fiu":
        raise InputError(
            f"A model must give numbers as frames × features, but for {name} it gave "
            f"{frames.dtype} of the shape {frames.shape}."
        )
    if not np.isfinite(frames).all():
        raise InputError(f"The model gave NaN or infinity for {name}.")
    return frames if frames.dtype == np.float16 else frames.astype(np.float32)


@contextmanager
def _pretrained(name: PathLike, layer: int | None) -> Iterator[FrameFunction]:
    """Yield the function of a model's layer. The layers above it are dropped."""
    torch, transformers = require("torch", "speech"), require("transformers", "speech")
    model = _loaded(transformers, name)
    encoder, is_whisper = model.encoder, model.config.model_type == "whisper"
    depth = len(encoder.layers)
    layer = layer or max(depth * 2 // 3 if is_whisper else depth // 4, 1)
    if layer > depth:
        raise InputError(f"{name} has {depth} layers, so there is no layer {layer}.")
    encoder.layers = encoder.layers[:layer]
    if getattr(model.config, "do_stable_layer_norm", False):
        encoder.layer_norm = torch.nn.Identity()  # It belongs to the last layer.
    if is_whisper:
        spectrogram = transformers.WhisperFeatureExtractor(model.config.num_mel_bins)

    def whisper(samples: Samples) -> Any:
        """Take the encoder's steps on the word alone, as its `forward` insists on 30 seconds."""
        hidden = spectrogram(samples, sampling_rate=RATE, padding="longest", return_tensors="pt")
        gelu = torch.nn.functional.gelu
        hidden = gelu(encoder.conv2(gelu(encoder.conv1(hidden.input_features)))).mT
        hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
        for block in encoder.layers:
            hidden = block(hidden, None)
        return hidden

    def wav2vec(samples: Samples) -> Any:
        return model(torch.from_numpy(samples / samples.std())[None]).last_hidden_state

    def frames(samples: Samples) -> Any:
        with torch.inference_mode():
            return (whisper if is_whisper else wav2vec)(samples)[0].half().numpy()

    # With a recording to each thread, the number of cores changes no digit.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield frames
    finally:
        torch.set_num_threads(threads)


def _loaded(transformers: Any, name: PathLike) -> Any:
    """Load a model from a folder or from this machine's downloads, or else download it."""
    is_local = is_folder(as_path(name))
    if not is_local and not (isinstance(name, str) and _HUB_NAME.fullmatch(name)):
        raise InputError(f"There is no folder {name}, so no model in it.")

    def load(**options: bool) -> Any:
        return transformers.AutoModel.from_pretrained(
            as_path(name) if is_local else name,
            dtype="float32",
            trust_remote_code=False,
            output_loading_info=True,
            **options,
        )

    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # It would list the unused layer for spelling.
    try:
        try:
            model, report = load(local_files_only=True)
        except OSError:
            if is_local:
                raise
            size = " (380 MB)" if name == DEFAULT_MODEL else ""
            notice = f"Downloading the speech model {name}{size} from Hugging Face, once."
            print(notice, "Your recordings stay on this machine.", file=sys.stderr, flush=True)
            model, report = load()
    except Exception as error:  # The hub and each format of weights have errors of their own.
        raise InputError(f"Cannot load the speech model {name}: {error}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)
    hears = model.main_input_name == "input_values" or model.config.model_type == "whisper"
    if not hears or not hasattr(getattr(model, "encoder", None), "layers"):
        raise InputError(f"{name} is no speech model like wav2vec 2.0, HuBERT, WavLM or Whisper.")
    if set(report["missing_keys"]) - {"masked_spec_embed"}:  # Only training uses that one.
        raise InputError(f"The speech model {name} lacks some of its weights.")
    return model
