"""Maps from recordings: quality, other seeds, sites, formats and models, speed, and memory.

    python benchmarks/recordings.py [quality] [formats] [models] [survey]

All but `survey` need the `speech` extra. Set FRAMES to a folder, to keep the frames between runs.
"""

import os
import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from common import load_yardstick, print_table, shared
from scipy.signal import resample_poly

import ncdialect as nd

yardstick = load_yardstick()
FOLDER, SITES = shared("recordings", "dutch"), shared("recordings", "dutch-sites.tsv")
COORDINATES, GROUPS = yardstick.read_coordinates(SITES), yardstick.read_groups(SITES)
TRANSCRIBED = nd.read_matrix(shared("recordings", "dutch-levenshtein.tsv"))
FILES = sorted(FOLDER.glob("*/*.wav"))
SCORES = ["Incoherence", "Group separation"]


def scores(matrix):
    incoherence, _ = yardstick.score(matrix.labels, matrix.values, COORDINATES)
    return incoherence, yardstick.group_separation(matrix.labels, matrix.values, GROUPS)


def measured(folder=FOLDER, **options):
    return nd.distances(nd.read_recordings(folder, cache=CACHE, **options))


def quality():
    def seeds():
        yield "Levenshtein on transcriptions", *scores(TRANSCRIBED), "", ""
        for seed in range(10):
            wall, cpu = time.perf_counter(), time.process_time()
            matrix = measured(seed=seed)
            taken = time.perf_counter() - wall, time.process_time() - cpu
            yield f"Seed {seed}", *(f"{score:.3f}" for score in scores(matrix)), *taken

    def subsets():
        for size in 12, 24, 36, 50:
            found = []
            for seed in range(8):
                names = np.random.default_rng(seed).choice(TRANSCRIBED.labels, size, replace=False)
                with TemporaryDirectory() as folder:
                    for name in names:
                        Path(folder, name).symlink_to(FOLDER / name)
                    ours, again = (scores(measured(folder, seed=own)) for own in (0, 1))
                found.append([*ours, *scores(TRANSCRIBED.select(names)), again[0] / ours[0] - 1])
            found = np.array(found)
            wins = int((found[:, 0] < found[:, 2]).sum())
            yield size, *found[:, :4].mean(axis=0).tolist(), wins, f"{abs(found[:, 4]).max():.1%}"

    print_table("All sites; the first run encodes", ["", *SCORES, "Seconds", "CPU"], seeds())
    header = ["Sites", *SCORES, "Transcriptions: incoherence", "separation", "Wins", "Other seed"]
    print_table("Means of 8 random subsets, each read by itself", header, subsets())


def padded(samples, random, noise_decibels=-np.inf):
    """Add up to a second at each end, and noise throughout, in decibels below the word's level."""
    longer = np.pad(samples, random.integers(1600, 16000, 2))
    return longer + random.normal(0, samples.std() * 10 ** (noise_decibels / 20), len(longer))


def stereo(samples, rate):
    return np.outer(resample_poly(samples, rate, 16000), [0.9, 0.6])


SAVED = {
    "FLAC": lambda x, _: ("flac", x, 16000),
    "Silence at the ends": lambda x, random: ("wav", padded(x, random), 16000),
    "The same, in noise 30 dB down": lambda x, random: ("wav", padded(x, random, -30), 16000),
    "Stereo WAV, 48 kHz": lambda x, _: ("wav", stereo(x, 48000), 48000),
    "Stereo MP3, 44.1 kHz": lambda x, _: ("mp3", stereo(x, 44100), 44100),
    "WAV, 8 kHz": lambda x, _: ("wav", resample_poly(x, 1, 2), 8000),
}


def formats():
    original = measured()

    def row(name, ways):
        random = np.random.default_rng(0)
        with TemporaryDirectory() as folder:
            for file in FILES:
                way = ways[original.labels.index(file.parent.name) % len(ways)]
                suffix, samples, rate = SAVED[way](soundfile.read(file)[0], random)
                path = Path(folder, file.parent.name, f"{file.stem}.{suffix}")
                path.parent.mkdir(exist_ok=True)
                soundfile.write(path, samples.clip(-1, 1), rate)
            matrix = measured(folder)
        pairs = np.triu_indices(len(matrix), 1)
        alike = np.corrcoef(matrix.values[pairs], original.values[pairs])[0, 1]
        return name, *scores(matrix), alike

    cases = {name: [name] for name in SAVED} | {"Each site in one of these ways": list(SAVED)}
    rows = (row(*case) for case in cases.items())
    print_table("The files saved anew", ["", *SCORES, "r with the original"], rows)


def models():
    tried = [("facebook/wav2vec2-base-960h", layer) for layer in (2, 3, 4, 6)]
    tried += [("openai/whisper-base", 4), ("openai/whisper-small", 8)]
    rows = ((name, layer, *scores(measured(model=name, layer=layer))) for name, layer in tried)
    print_table("Models", ["Model", "Layer", *SCORES], rows)


def survey(n_sites=600, n_words=100):
    """Link each cell to a real file. A cheap stand-in gives frames of the real size and rate."""
    mixing = np.random.default_rng(0).normal(size=(161, 768)).astype(np.float32)

    def stand_in(samples):
        spectra = abs(np.fft.rfft(samples[: len(samples) // 320 * 320].reshape(-1, 320)))
        return (np.log(spectra + 1e-3) @ mixing).astype(np.float16)

    def spent(step):
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        return step, round(time.process_time()), peak

    random = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        for site in range(n_sites):
            Path(folder, f"s{site}").mkdir()
            for word in range(n_words):
                file = FILES[10 * random.integers(len(FILES) // 10) + word % 10]
                Path(folder, f"s{site}", f"w{word}.wav").symlink_to(file)
        atlas = nd.read_recordings(folder, model=stand_in)
    rows = [spent("read_recordings")]
    nd.distances(atlas)
    header = ["After", "CPU seconds", "Peak MB"]
    print_table(f"{n_sites} sites × {n_words} words", header, [*rows, spent("distances")])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        CACHE = os.environ.get("FRAMES", scratch)
        # The survey comes first, as a process's peak memory never falls.
        for part in survey, quality, formats, models:
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
