import io
import json
import sys
import zipfile
import zlib

import attrs
import numpy as np
import pytest

import ncdialect as nd


@pytest.fixture(scope="module")
def model(simulated):
    return nd.fit(attrs.evolve(simulated, attributes={"site-01": {"year": np.int64(1950)}}))


def with_header(path, change):
    members = dict(np.load(path))
    header = json.loads(members["header"].tobytes())
    change(header)
    members["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, **members)
    return path


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@pytest.mark.parametrize(
    ("generator", "compressor"),
    [
        (nd.WordListGenerator(nd.get_encoding(hide="length")), nd.get_compressor("zstd", level=5)),
        (nd.PermutationGenerator(max_orders=3, seed=2), "zlib"),
    ],
)
def test_a_byte_pipeline_reads_back_whole(simulated, tmp_path, generator, compressor):
    model = nd.fit(simulated.without("site-01"), generator, compressor)
    loaded = nd.load_model(model.save(tmp_path / "model"))
    assert (loaded.generator, loaded.compressor) == (model.generator, model.compressor)
    assert dict(loaded.texts) == dict(model.texts)
    assert loaded.distances() == model.distances()
    assert np.array_equal(*(m.distances_from(simulated.select("site-01")) for m in (model, loaded)))


def test_a_model_is_saved_under_the_home_folder(model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    assert model.save("~/survey.model") == tmp_path / "home" / "survey.model"
    loaded = nd.load_model("~/survey.model").atlas
    assert (loaded, loaded.attributes) == (model.atlas, {"site-01": {"year": 1950}})
    for call in model.save, nd.load_model:
        with pytest.raises(nd.InputError, match="path of a file"):
            call(None)


def test_other_files_are_refused(model, tmp_path):
    saved = model.save(tmp_path / "good").read_bytes()
    largest = max(zipfile.ZipFile(io.BytesIO(saved)).infolist(), key=lambda m: m.compress_size)
    middle = largest.header_offset + largest.compress_size // 2
    method = saved.index(b"PK\x01\x02") + 10
    for content in (
        b"",
        b"site\titem\n",
        saved[:middle],
        saved[:method] + b"\x0c" + saved[method + 1 :],
        saved[:middle] + b"x" * 9 + saved[middle + 9 :],
    ):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(nd.InputError, match="not a saved ncdialect model"):
            nd.load_model(tmp_path / "bad")
    with pytest.raises(nd.InputError, match="version 99"):
        nd.load_model(with_header(tmp_path / "good", lambda header: header.update(version=99)))
    np.savez(tmp_path / "pickled.npz", header=np.array([{}], object))
    with pytest.raises(nd.InputError, match="not a saved"):
        nd.load_model(tmp_path / "pickled.npz")
    with pytest.raises(nd.InputError, match="Cannot read"):
        nd.load_model(tmp_path / "absent")


@pytest.mark.parametrize("piece", ["generator", "compressor"])
@pytest.mark.parametrize("name", ["planted", "planted:Piece", "planted.Piece"])
def test_a_file_cannot_name_code_to_import(model, tmp_path, monkeypatch, piece, name):
    (tmp_path / "planted.py").write_text("class Piece: ...")
    monkeypatch.syspath_prepend(tmp_path)
    path = with_header(model.save(tmp_path / "model"), lambda h: h[piece].__setitem__(0, name))
    with pytest.raises(nd.InputError, match="needs a plugin that is not installed"):
        nd.load_model(path)
    assert "planted" not in sys.modules


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
def test_what_could_not_be_read_back_is_not_saved(simulated, tmp_path):
    for pieces, name in (
        ((None, zlib.compress), "FunctionCompressor"),
        ((nd.CorpusGenerator(n_tokens=100), "zlib"), "CorpusGenerator"),
    ):
        with pytest.raises(nd.InputError, match=f"{name} cannot be saved"):
            nd.fit(simulated, *pieces).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
