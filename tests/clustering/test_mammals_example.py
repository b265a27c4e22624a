import runpy
from pathlib import Path

import numpy as np
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "mammals.py"


@pytest.fixture
def run(monkeypatch, capsys):
    def output(folder):
        monkeypatch.setattr("sys.argv", [str(EXAMPLE), str(folder)])
        runpy.run_path(str(EXAMPLE), run_name="__main__")
        return capsys.readouterr().out

    return output


def test_real_genomes_give_the_known_clades(shared, run):
    printed = run(shared / "reference" / "mammals")
    assert printed.endswith("Primates: one clade\nWhales: one clade\nSeals: one clade\n")


def test_simulated_genomes_give_their_own_clades(tmp_path, run):
    random = np.random.default_rng(0)
    for family in [("blueWhale", "finWhale"), ("graySeal", "cat"), ("harborSeal", "dog")]:
        ancestor = random.choice(list("acgt"), 4000)
        for species in family:
            genome = np.where(random.random(4000) < 0.01, "a", ancestor)
            (tmp_path / species).write_text("".join(genome))
    assert run(tmp_path).endswith("Whales: one clade\nSeals: split\n")
