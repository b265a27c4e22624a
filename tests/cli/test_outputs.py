"""No run removes or overwrites a file that ncdialect did not write."""

from pathlib import Path

import pytest

import ncdialect as nd
from ncdialect.cli import main

QUICK = "analyse forms.tsv --out . --no-report --replicates 0"


@pytest.fixture(autouse=True)
def atlas(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    atlas = nd.simulate_atlas(6, 20)
    nd.write_atlas(atlas, "forms.tsv")
    return atlas


@pytest.fixture(params=["command", "library"])
def write(request, atlas):
    def run(compact=False):
        if request.param == "library":
            nd.analyse(atlas).write(".", compact=compact)
        elif main([*QUICK.split(), *["--compact"] * compact]):
            raise nd.InputError("The command failed.")

    return run


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def own(name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("my own")
    return Path(name)


def test_files_with_the_names_of_other_results_stay(write):
    mine = list(map(own, ["beside.tsv", "report.html", "tables/words.tsv", "far/matrix.npz"]))
    Path("distances.npz").symlink_to(mine[-1])
    write()
    write()
    assert [path.read_text() for path in mine] == ["my own"] * 4
    assert Path("distances.npz").is_symlink()


@pytest.mark.parametrize("kind", ["own", "edited", "link"])
def test_a_file_in_the_way_stops_the_run_and_nothing_changes(write, kind):
    if kind == "edited":
        write()
    if kind == "link":
        Path("groups.tsv").symlink_to(own("far/groups.tsv"))
    else:
        own("groups.tsv")
    before = files()
    with pytest.raises(nd.InputError):
        write()
    assert files() == before


def test_earlier_results_go_unless_they_were_edited_or_linked_to(write):
    write()
    Path("tree.nwk").chmod(0o600)
    write(compact=True)
    assert not Path("distances.tsv").exists()
    assert Path("tree.nwk").stat().st_mode & 0o777 == 0o600
    Path("distances.npz").symlink_to(Path("distances.npz").rename("kept.npz"))
    write()
    own("distances.tsv")
    write(compact=True)
    assert Path("distances.tsv").read_text() == "my own"
    assert len(nd.read_matrix("kept.npz")) == 6


def test_an_earlier_result_that_is_now_the_input_stays():
    assert main(f"{QUICK} --tables".split()) == 0
    assert main(f"{QUICK} --compact".replace("forms.tsv", "distances.tsv").split()) == 0
    assert Path("distances.tsv").exists()
    assert not Path("tables").exists()


def test_further_tables_and_comparisons_spare_the_user_s(atlas):
    mine = own("words.tsv"), own("comparison.tsv")
    with pytest.raises(nd.InputError, match=r"words\.tsv is not a result"):
        nd.write_tables(nd.analyse(atlas), ".")
    assert main(["compare", "forms.tsv", "--out", "."]) == 1
    assert [path.read_text() for path in mine] == ["my own"] * 2
