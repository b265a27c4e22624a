"""Turn a sound file into the samples of the word that it holds."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ncdialect.errors import InputError, LimitError, require

Samples = NDArray[np.float32]

RATE = 16_000
MAX_FILE_SECONDS = 30
MAX_WORD_SECONDS = 5

_WINDOW = RATE // 50
_SHORTEST_SOUND = RATE * 6 // 100
_PAUSE = RATE // 4
_RUMBLE = 150  # Hz
# Levels are in decibels: the first two below full scale, the others below a word's loudest part.
_SILENT, _ROOM_NOISE = -65, -40
_QUIETEST_SPEECH, _LOUDEST_NOISE = -30, -15
_ABOVE_NOISE = 6
# libsndfile reads what there is of a WAV file that was cut off, and only logs it.
_DATA_SIZES = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNKNOWN_SIZE = 0x7F000000  # Programs that write to a pipe state a size above this.
_TAG_BYTES = 1024


def read_word(path: Path) -> Samples:
    """Return a file's word in mono at `RATE`, with no silence at its ends and a peak of 0.5."""
    samples = _without_silence(path, _decoded(path))
    if len(samples) > MAX_WORD_SECONDS * RATE:
        raise LimitError(
            f"{path} has {len(samples) / RATE:.1f} s of speech; a word may take {MAX_WORD_SECONDS}."
        )
    return np.asarray(samples * (0.5 / np.abs(samples).max()), np.float32)


def _decoded(path: Path) -> NDArray[np.float64]:
    soundfile = require("soundfile", "audio")
    try:
        with path.open("rb") as stream, soundfile.SoundFile(stream) as file:
            rate, stated, sizes = file.samplerate, file.frames, _DATA_SIZES.search(file.extra_info)
            channels = file.read(min(stated, MAX_FILE_SECONDS * rate + 1), always_2d=True)
            is_mp3, read_to = file.format == "MP3", stream.tell()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} is damaged, or is no WAV, FLAC or MP3 file.") from error
    if len(channels) > MAX_FILE_SECONDS * rate:
        raise LimitError(f"{path} lasts over {MAX_FILE_SECONDS} s. Give each word its own file.")
    is_cut = sizes and int(sizes[2]) + 1 < int(sizes[1]) < _UNKNOWN_SIZE
    if is_mp3:
        content = path.read_bytes()
        # Without one of these headers the length is a guess, at which libsndfile stops reading.
        if b"Xing" in content or b"Info" in content:
            is_cut = len(channels) < 0.95 * stated
        elif read_to < len(content) - _TAG_BYTES:
            raise InputError(f"{path} does not state its length. Convert it to WAV or FLAC.")
    if is_cut or not np.isfinite(channels).all() or not 4_000 <= rate <= 768_000:
        raise InputError(f"{path} is damaged{': its end is missing' if is_cut else ''}.")
    if not channels.any():
        raise InputError(f"{path} is silent.")
    # A mean would cancel channels of opposite phase, and add the noise of an unused one.
    samples: NDArray[np.float64] = channels[:, channels.std(axis=0).argmax()]
    if rate == RATE:
        return samples
    from scipy.signal import resample_poly

    return np.asarray(resample_poly(samples, RATE, rate, padtype="mean"))


def _without_silence(path: Path, samples: NDArray[np.float64]) -> NDArray[np.float64]:
    """Cut off the silence, room noise, breaths and clicks before and after a word."""
    from scipy.signal import butter, sosfiltfilt

    # Added digital silence goes first, or it would be taken for the level of the room's noise.
    heard = np.flatnonzero(np.abs(samples) >= np.abs(samples).max() / 1000)
    samples = samples[heard[0] : heard[-1] + 1]
    if len(samples) < _SHORTEST_SOUND + _WINDOW:
        raise InputError(f"{path} is silent, or too short for a word.")
    samples = samples - samples.mean()
    # A room's rumble swings too much to be told from speech by its level.
    energy = np.cumsum(sosfiltfilt(butter(4, _RUMBLE, "high", fs=RATE, output="sos"), samples) ** 2)
    level = 10 * np.log10((energy[_WINDOW:] - energy[:-_WINDOW]) / _WINDOW + 1e-12)
    # A click is too short to set the peak.
    noise, peak = np.sort(level)[[_WINDOW, -_SHORTEST_SOUND]]
    least = peak + np.clip(noise + _ABOVE_NOISE - peak, _QUIETEST_SPEECH, _LOUDEST_NOISE)
    loud = np.flatnonzero(level >= least)
    stretches = np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE) + 1)
    spoken = [
        stretch
        for stretch in stretches
        if len(stretch) >= _SHORTEST_SOUND and level[stretch].max() >= peak + _LOUDEST_NOISE
    ]
    if not spoken or peak < _SILENT or peak < min(_ROOM_NOISE, noise + _ABOVE_NOISE):
        raise InputError(f"{path} is silent.")
    return np.asarray(samples[spoken[0][0] : spoken[-1][-1] + _WINDOW + 1])
