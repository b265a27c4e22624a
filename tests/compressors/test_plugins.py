import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import ncdialect as nd
from ncdialect._util import plugins
from ncdialect.engine import provenance

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "ncdialect-lz77"
PLUGIN = """
import zlib, pluggy

class Mine:
    name, settings = "mine", {{}}

    def compressed_size(self, data):
        return len(zlib.compress(data))

@pluggy.HookimplMarker("ncdialect")
def ncdialect_compressors():
    return {}
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a package with an entry point on the path, as pip would."""
    monkeypatch.syspath_prepend(tmp_path)

    def place(package, source, version="1.0"):
        (tmp_path / f"{package}.py").write_text(source)
        info = tmp_path / f"{package}-0.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text(
            f"Name: {package}\nVersion: {version}\nRequires-Dist: brotli"
        )
        (info / "entry_points.txt").write_text(f"[ncdialect]\nplug = {package}\n")
        provenance._package_versions.cache_clear()
        plugins.rediscover()

    yield place
    for module in tmp_path.glob("*.py"):
        sys.modules.pop(module.stem, None)
    plugins.discover.cache_clear()


@pytest.mark.parametrize(
    "source",
    [
        "import a_module_that_is_absent",
        "raise SystemExit(1)",
        "def ncdialect_compressors(): return {}",
        PLUGIN.format("1 / 0"),
        PLUGIN.format("[Mine]"),
    ],
)
def test_a_broken_plugin_is_named_and_stops_no_other(source, install):
    install("broken", source)
    install("sound", PLUGIN.format("{'mine': Mine}"))
    with pytest.warns(nd.NcdialectWarning, match=r"plug \(package broken\) is broken"):
        assert {"mine", "zstd"} <= set(nd.list_compressors())
    assert nd.get_compressor("mine").name == "mine"
    with pytest.raises(nd.UnknownNameError, match="package broken"):
        nd.get_compressor("theirs")


def test_one_name_twice_is_an_error_only_when_asked_for(install):
    install("first", PLUGIN.format("{'mine': Mine, 'zlib': Mine, 'only': Mine}"))
    install("second", PLUGIN.format("{'mine': Mine}"))
    assert nd.get_compressor("only").compressed_size(b"") == 8
    with pytest.raises(nd.CompressorError, match=r"(?=.*package first)(?=.*package second)"):
        nd.get_compressor("mine")
    with pytest.raises(nd.CompressorError, match=r"by ncdialect and by plug \(package first\)"):
        nd.get_compressor("zlib")


def test_a_factory_that_fails_is_named(install):
    install("faulty", PLUGIN.format("{'raises': lambda: 1 / 0, 'hollow': object}"))
    with pytest.raises(nd.CompressorError, match="'raises' failed: ZeroDivisionError"):
        nd.get_compressor("raises")
    with pytest.raises(nd.CompressorError, match="'hollow' has no 'name'"):
        nd.get_compressor("hollow")


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
def test_an_upgraded_plugin_gets_no_old_size(install, tmp_path):
    compressions = []
    for version in "1.0", "1.0", "1.1":
        install("upgraded", PLUGIN.format("{'mine': Mine}"), version)
        engine = nd.DistanceEngine("mine", cache=tmp_path / "sizes.db")
        versions = engine.matrix({"a": "one", "b": "two"}).settings["versions"]
        assert (versions["upgraded"], "brotli" in versions) == (version, True)
        compressions.append(engine.stats.compressions)
    assert compressions == [6, 0, 6]


def test_ppmd_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyppmd", None)
    assert "ppmd" not in nd.list_compressors()
    with pytest.raises(nd.MissingExtraError, match="'ppmd' extra"):
        nd.get_compressor("ppmd")
    plugins.discover.cache_clear()


def test_importing_the_package_looks_for_no_plugin():
    late = {"pluggy", "sqlite3", "zstandard", "tqdm", "concurrent.futures", "importlib.metadata"}
    code = "import sys, numpy; old = {*sys.modules}; import ncdialect; print(*{*sys.modules} - old)"
    assert not late & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_the_example_installs_into_a_clean_environment(tmp_path):
    def run(*command, cwd=tmp_path, **options):
        return subprocess.check_output(command, cwd=cwd, text=True, **options)

    venv.create(tmp_path / "env")
    python = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    # The library and its dependencies are lent, so that nothing is downloaded.
    lent = os.pathsep.join([str(Path(nd.__file__).parents[1]), sysconfig.get_path("platlib")])
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=EXAMPLE)
    (wheel,) = tmp_path.glob("*.whl")
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-deps", wheel
    )
    code = (
        "import ncdialect as nd, runpy, sys; print(*nd.list_compressors());"
        "runpy.run_path(sys.argv[1])['test_conforms']()"
    )
    test = EXAMPLE / "tests" / "test_lz77.py"
    listed = run(python, "-c", code, test, env=os.environ | {"PYTHONPATH": lent}).split()
    assert set(listed) - set(nd.list_compressors()) == {"lz77"}
