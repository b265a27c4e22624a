"""Recordings are simulated: a word is three tones, and the dialects differ in the middle one."""

import importlib.util
import shutil
import sys
from contextlib import nullcontext

import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter, resample_poly

import ncdialect as nd
from ncdialect.cli import main
from ncdialect.io.recordings import frames
from ncdialect.io.recordings.audio import read_word

RATE = 16_000
WORDS = ["eye", "foot", "hand", "knee"]
SHIFTED = ["foot", "hand", "knee"]
WEST, EAST = ["Arvo", "Brill", "Cray"], ["Dunn", "Elm", "Fenn"]


def spectrum(samples):
    windows = samples[: len(samples) // 320 * 320].reshape(-1, 320) * np.hanning(320)
    return abs(np.fft.rfft(windows))[:, :64]


def spoken(word, is_eastern=False, voice=0):
    random = np.random.default_rng([voice, WORDS.index(word)])
    shift = 300 * (is_eastern and word in SHIFTED)
    pitches = np.array([300, 1000 + shift, 2200]) + 150 * WORDS.index(word)
    pitch = (pitches + random.normal(0, 8, 3)).repeat(random.integers(1500, 1900, 3))
    return np.sin(np.cumsum(2 * np.pi * pitch / RATE)) / 4 + random.normal(0, 0.002, len(pitch))


def save(path, samples, rate=RATE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path


def survey(folder, name="{}.wav", change=lambda samples: samples, rate=RATE, order=1):
    for voice, site in list(enumerate(WEST + EAST))[::order]:
        for word in WORDS[::order]:
            save(folder / site / name.format(word), change(spoken(word, site in EAST, voice)), rate)
    return folder


def read(folder, *sites, **options):
    return nd.read_recordings(folder, *sites, **{"model": spectrum, **options})


def site_file(folder):
    rows = [(site.upper(), 52 + n % 3 / 10, 5 + n / 5) for n, site in enumerate(WEST + EAST)]
    return nd.write_table(folder / "sites.tsv", ["site", "lat", "lon"], rows)


@pytest.fixture
def folder(tmp_path):
    return survey(tmp_path / "recordings")


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    return read(survey(tmp_path_factory.mktemp("recordings")))


def assert_two_dialects(atlas):
    groups = nd.cluster(nd.distances(atlas)).cut(2)
    assert [site for site in atlas.sites if groups[site] == groups["Arvo"]] == WEST


def test_a_word_is_one_item_and_the_dialects_are_found(atlas):
    assert (atlas.sites, atlas.items) == (tuple(WEST + EAST), tuple(WORDS))
    assert (atlas.n_units, atlas.nouns.item, atlas.nouns.has_forms) == (4, "word", False)
    assert "24 recordings with the function spectrum" in str(atlas.reading)
    assert_two_dialects(atlas)


def test_the_seed_decides_and_not_the_order_or_the_threads(atlas, tmp_path):
    folder = survey(tmp_path, order=-1)
    assert read(folder, workers=1) == atlas
    other = read(folder, seed=1)
    assert other != atlas
    assert np.allclose(nd.distances(other).values, nd.distances(atlas).values, atol=0.05)


@pytest.mark.parametrize(
    ("name", "change", "rate"),
    [
        ("{}.FLAC", lambda x: x, RATE),
        ("{}.mp3", lambda x: resample_poly(x, 441, 160), 44_100),
        ("{}.wav", lambda x: np.outer(resample_poly(x, 3, 1), [1, -1]), 48_000),
        ("{}.wav", lambda x: np.outer(resample_poly(x, 1, 2), [0, 0.2]), 8_000),
        ("anna/{}.wav", lambda x: np.pad(x, (9000, 20_000)) + 0.05, RATE),
    ],
)
def test_other_ways_to_save_give_nearly_the_same_distances(atlas, tmp_path, name, change, rate):
    found = nd.distances(read(survey(tmp_path, name, change, rate))).values
    pairs = np.triu_indices(6, 1)
    assert np.corrcoef(found[pairs], nd.distances(atlas).values[pairs])[0, 1] > 0.95


def test_noise_and_a_click_around_a_word_are_cut_off_but_a_pause_within_it_is_not(tmp_path):
    word = np.concatenate([spoken("eye"), np.zeros(5000), spoken("foot") / 5])
    samples = np.pad(word, RATE) + np.random.default_rng(0).normal(0, 0.008, len(word) + 2 * RATE)
    samples[2000:2050] = 0.95
    assert len(read_word(save(tmp_path / "a.wav", samples))) == pytest.approx(len(word), abs=700)


def rumble(length):
    noise = lfilter([1], [1, -0.992], np.random.default_rng(0).normal(size=length))
    return noise / noise.std()


def test_a_rooms_rumble_and_a_breath_are_no_part_of_the_word(tmp_path):
    word = spoken("eye")
    padded = np.pad(word, RATE)
    breath = np.zeros_like(padded)
    breath[4000:6000] = np.random.default_rng(0).normal(0, word.std() / 10, 2000)
    for noise in breath, rumble(len(padded)) * word.std() / 10:
        found = read_word(save(tmp_path / "a.wav", padded + noise))
        assert len(found) == pytest.approx(len(word), abs=700)
    with pytest.raises(nd.InputError, match="is silent"):
        read_word(save(tmp_path / "a.wav", rumble(2 * RATE) / 300))


def test_an_atlas_of_recordings_stays_one_in_a_file(atlas, tmp_path):
    assert nd.read_atlas(nd.write_atlas(atlas, tmp_path / "units.tsv")).recorded
    assert nd.load_model(nd.fit(atlas).save(tmp_path / "units.model")).data.recorded


def test_gaps_other_files_and_slips_in_case(folder):
    (folder / "Arvo" / "eye.wav").unlink()
    (folder / "Elm" / "hand.wav").rename(folder / "Elm" / "Hand.WAV")
    for name in "._eye.wav", "foot.TextGrid", "foot.m4a":
        (folder / "Cray" / name).write_text("no sound")
    atlas = read(folder, site_file(folder))
    assert atlas.items == tuple(WORDS)
    assert np.argwhere(~atlas.present).tolist() == [[0, 0]]
    assert atlas.coordinates["Brill"] == (52.1, 5.2)
    assert_two_dialects(atlas)


def test_what_is_not_read_or_not_compared_is_named(folder):
    save(folder / "intro.wav", spoken("eye"))
    (folder / "Elm" / "hand.wav").rename(folder / "Elm" / "hnad.wav")
    (folder / "Gale").mkdir()
    with pytest.warns(nd.NcdialectWarning) as caught:
        read(folder)
    for name in "intro.wav", "hnad.wav", "Gale":
        assert any(name in str(warning.message) for warning in caught)


def test_speakers_weigh_equally_however_slowly_they_speak(folder):
    for word in WORDS:
        save(folder / "Mixed" / "west" / f"{word}.wav", spoken(word, False, 7))
        thirds = np.array_split(spoken(word, True, 8), 3)
        slow = np.concatenate([np.tile(third, 4) for third in thirds])
        save(folder / "Mixed" / "east" / f"{word}.wav", slow)
    sites = site_file(folder)
    speakers = read(folder, by="speaker")
    assert (speakers.homes["Mixed/east"], speakers.nouns.row) == ("Mixed", "speaker")
    with pytest.warns(nd.NcdialectWarning, match="Mixed"):
        pooled = read(folder, sites)

    def counts(atlas, site):
        units = [int(form.rpartition("-")[2]) for form in atlas.forms(site, "hand")]
        return np.bincount(units, minlength=2048)

    mean = (counts(speakers, "Mixed/east") + counts(speakers, "Mixed/west")) / 2
    assert abs(counts(pooled, "Mixed") - mean).max() <= 1.5
    assert abs(counts(speakers.pooled("Mixed"), "Mixed") - mean).max() <= 1


def cut_off(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("eye.wav", lambda path: path.write_bytes(b""), "damaged"),
        ("eye.wav", cut_off, "end is missing"),
        ("eye.flac", cut_off, "damaged"),
        ("eye.mp3", cut_off, "end is missing"),
        ("eye.wav", lambda path: save(path, np.full(RATE, np.nan), subtype="FLOAT"), "damaged"),
        ("eye.wav", lambda path: save(path, np.zeros(RATE)), "silent"),
        ("eye.wav", lambda path: save(path, np.zeros(0)), "silent"),
        ("eye.wav", lambda p: save(p, np.random.default_rng(0).normal(0, 0.003, RATE)), "silent"),
        ("eye.wav", lambda path: save(path, np.tile(spoken("eye"), 25)), "s of speech"),
        ("eye.wav", lambda path: save(path, np.zeros(31 * RATE)), "over 30 s"),
        ("eye.wav", lambda path: path.rename(path.with_suffix(".m4a")), "Convert it"),
        ("eye.wav", lambda path: shutil.copy(path, path.with_suffix(".flac")), "are both 'eye'"),
    ],
)
def test_a_bad_file_is_named_before_anything_is_encoded(folder, name, spoil, message):
    (folder / "Elm" / "eye.wav").unlink()
    spoil(save(folder / "Elm" / name, np.tile(spoken("eye"), 3)))
    with pytest.raises(nd.InputError, match=rf"Elm.eye\..*{message}"):
        read(folder, model=lambda _: pytest.fail("encoded"))


def test_one_error_names_all_bad_files(folder):
    for site in "Arvo", "Elm":
        save(folder / site / "eye.wav", np.zeros(RATE))
    with pytest.raises(nd.InputError, match=r"(?s)2 recordings.*Arvo.*Elm"):
        read(folder)


def test_a_wav_file_from_a_pipe_is_whole_though_it_states_no_size(tmp_path):
    path = save(tmp_path / "a.wav", spoken("eye"))
    whole, content = read_word(path), path.read_bytes()
    path.write_bytes(content[:4] + b"\xff" * 4 + content[8:40] + b"\xff" * 4 + content[44:])
    assert np.array_equal(read_word(path), whole)


def test_an_mp3_file_that_states_no_length_is_read_whole_or_refused(tmp_path):
    samples = resample_poly(np.pad(np.tile(spoken("eye"), 3), (0, RATE)), 441, 160)

    def without_length(mode):
        path = save(tmp_path / "a.mp3", samples, 44_100, bitrate_mode=mode, compression_level=0.5)
        path.write_bytes(path.read_bytes().replace(b"Xing", bytes(4)).replace(b"Info", bytes(4)))
        return path

    whole = 3 * len(spoken("eye"))
    assert len(read_word(without_length("CONSTANT"))) == pytest.approx(whole, abs=700)
    path = without_length("VARIABLE")
    assert soundfile.info(path).duration < whole / RATE
    with pytest.raises(nd.InputError, match="does not state its length"):
        read_word(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": lambda samples: samples}, "frames × features"),
        ({"model": lambda samples: spectrum(samples).T}, "as many features"),
        ({"model": lambda samples: spectrum(samples) * np.nan}, "NaN"),
        ({"model": 3}, "path"),
        ({"layer": 3}, "not for a function"),
        ({"by": "year"}, "'site' or 'speaker'"),
        ({"cache": __file__}, "is a file"),
    ],
)
def test_bad_arguments(folder, options, message):
    with pytest.raises(nd.InputError, match=message):
        read(folder, **options)


def test_a_folder_of_another_layout(folder):
    with pytest.raises(nd.InputError, match="SITE/ITEM"):
        read(folder / "Arvo")
    for file in list(folder.glob("*/*")):
        file.rename(file.with_stem(f"{file.parent.name}_{file.stem}"))
    with pytest.raises(nd.InputError, match="no word can be compared"):
        read(folder)


def test_the_cache_spares_all_but_changed_files_and_tells_functions_apart(atlas, folder, tmp_path):
    calls, cache = [], tmp_path / "frames"

    def counted(power):
        return lambda samples: calls.append(1) or spectrum(samples) ** power

    def encoded(power=1):
        calls.clear()
        return read(folder, model=counted(power), cache=cache), len(calls) - 2  # the test sounds

    assert encoded() == (atlas, 24)
    assert encoded() == (atlas, 0)
    cut_off(next(cache.iterdir()))
    assert encoded() == (atlas, 1)
    save(folder / "Elm" / "eye.wav", spoken("eye", voice=9))
    assert encoded()[1] == 1
    assert encoded(power=0.5)[1] == 24


def test_the_cache_tells_apart_functions_that_differ_only_in_padding(folder, tmp_path):
    def padded(samples):
        return spectrum(np.pad(samples, (0, max(16_000 - len(samples), 0))))

    read(folder, model=spectrum, cache=tmp_path / "frames")
    assert read(folder, model=padded, cache=tmp_path / "frames") == read(folder, model=padded)


def test_only_recordings_of_one_call_are_compared(atlas, folder, tmp_path):
    nd.fit(atlas.without("Fenn")).save(tmp_path / "known.model")
    model = nd.load_model(tmp_path / "known.model")
    assert model.distances_from(atlas.select("Fenn")).nearest("Fenn")[0][0] in EAST
    with pytest.raises(nd.InputError, match="same call"):
        model.distances_from(read(folder, seed=1).select("Fenn"))


@pytest.mark.parametrize(
    "view",
    [
        nd.levenshtein,
        lambda atlas: nd.explain_item(atlas, "eye"),
        lambda atlas: nd.plot.item_map(atlas, "eye"),
        lambda atlas: nd.plot.sound_map(atlas, *atlas.variants.forms[:2]),
    ],
)
def test_units_are_not_taken_for_forms_or_sounds(atlas, view):
    with pytest.raises(nd.InputError, match="needs transcriptions"):
        view(atlas)


def test_explanations_give_the_words_that_differ(atlas):
    explanation = nd.explain_pair(nd.fit(atlas), "Arvo", "Elm")
    assert {row.item for row in explanation.words[:3]} == set(SHIFTED)
    assert not nd.check_data(atlas).sounds
    assert "unit" not in f"{explanation}{nd.check_data(atlas)}"


def test_texts_stay_texts_beside_their_sound_files(folder):
    for file in list(folder.glob("*/*")):
        file.with_suffix(".txt").write_text(file.stem)
    assert not nd.is_text_folder(folder)
    for file in folder.glob("*/*.txt"):
        file.write_text("a long interview " * 50)
    assert nd.is_text_folder(folder)


def test_the_missing_extra_is_named(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(nd.MissingExtraError, match=r"\[speech\]"):
        nd.read_recordings(folder)


def test_the_command_shows_words_and_no_units(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(frames, "_pretrained", lambda *_: nullcontext(spectrum))
    out, cache = tmp_path / "results", tmp_path / "frames"
    options = ["--sites", site_file(tmp_path), "--out", out, "--cache", cache, "--groups", 2]
    command = ["analyse", *map(str, [folder, *options, "--replicates", 5])]
    assert main([*command, "--tables"]) == 0
    said = capsys.readouterr().out
    assert "6 sites and 4 words" in said
    assert len(list(cache.iterdir())) == 24
    written = [path.read_text(encoding="utf-8") for path in out.rglob("*.*")]
    assert not any("unit-" in text for text in [said, *written])
    monkeypatch.delattr(frames, "_pretrained")
    assert main([*command, "--no-report"]) == 0


needs_speech = pytest.mark.skipif(
    not (importlib.util.find_spec("torch") and importlib.util.find_spec("transformers")),
    reason="the speech extra is not installed",
)


@needs_speech
@pytest.mark.parametrize("family", ["Wav2Vec2", "Wav2Vec2-stable", "Hubert", "WavLM", "Whisper"])
def test_a_model_in_a_folder_gives_the_frames_of_its_layer(tmp_path, family):
    import torch
    import transformers

    torch.manual_seed(0)
    samples = read_word(save(tmp_path / "a.wav", spoken("eye")))[:3200]
    if family == "Whisper":
        sizes = {"encoder_attention_heads": 2, "decoder_attention_heads": 2, "decoder_layers": 1}
        config = transformers.WhisperConfig(d_model=16, max_source_positions=10, **sizes)
        extractor = transformers.WhisperFeatureExtractor()
    else:
        config = getattr(transformers, f"{family.partition('-')[0]}Config")(
            hidden_size=48, num_hidden_layers=4, do_stable_layer_norm="stable" in family
        )
        extractor = transformers.Wav2Vec2FeatureExtractor()
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(tmp_path / "model")
    inputs = extractor(samples, sampling_rate=RATE, padding="longest", return_tensors="pt")
    whole = model.encoder if family == "Whisper" else model
    expected = whole(**inputs, output_hidden_states=True).hidden_states[2][0].detach()
    with frames._pretrained(tmp_path / "model", 2) as function:
        assert np.allclose(function(samples), expected, atol=0.02)


@needs_speech
def test_the_real_model_tells_frisian_from_limburgish(shared, tmp_path):
    known = nd.read_sites(shared / "recordings" / "dutch-sites.tsv").groups
    frisian, limburgish = (
        sorted(site for site in known if site.endswith(province) and known[site][0] == group)[:4]
        for province, group in ((" Fr", "F"), (" Lb", "L"))
    )
    for site in frisian + limburgish:
        shutil.copytree(shared / "recordings" / "dutch" / site, tmp_path / site)
    groups = nd.cluster(nd.distances(nd.read_recordings(tmp_path))).cut(2)
    assert [site for site in sorted(groups) if groups[site] == groups[frisian[0]]] == frisian
    assert len(groups) == 8
