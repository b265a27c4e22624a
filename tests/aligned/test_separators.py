"""Syllable dots and morpheme hyphens stay in the forms, and are no sounds by default."""

import json

import numpy as np
import pytest

import ncdialect as nd
from ncdialect.cli import main

PLAIN = nd.simulate_atlas(8, 20)
MARKED = PLAIN.sites[:3]


def marked(site, form):
    sounds = nd.segment(form)
    return ".".join(["".join(sounds[:2]), "".join(sounds[2:])]) + "-" if site in MARKED else form


DOTTED = nd.Atlas.from_records(
    (row["site"], row["item"], marked(row["site"], row["form"])) for row in PLAIN.to_records()
)
COUNTING = nd.AlignedGenerator(separators=True)


def test_they_change_no_default_distance_but_the_baseline_s():
    assert np.array_equal(nd.distances(DOTTED).values, nd.distances(PLAIN).values)
    assert nd.levenshtein(DOTTED).values.sum() > nd.levenshtein(PLAIN).values.sum()


def test_they_are_in_no_explanation():
    pair = PLAIN.sites[0], PLAIN.sites[-1]
    ours, plain = (nd.explain_pair(atlas, *pair).sounds.to_records() for atlas in (DOTTED, PLAIN))
    assert ours == plain
    ours, plain = (nd.explain_group(atlas, MARKED) for atlas in (DOTTED, PLAIN))
    assert {w.item: w.score for w in ours.words} == pytest.approx(
        {w.item: w.score for w in plain.words}
    )
    assert ours.sounds.to_records() == plain.sounds.to_records()


def test_they_can_be_counted(tmp_path, monkeypatch):
    counted = nd.distances(DOTTED, COUNTING)
    assert counted[MARKED[0], PLAIN.sites[-1]] > nd.distances(DOTTED)[MARKED[0], PLAIN.sites[-1]]
    monkeypatch.chdir(tmp_path)
    nd.write_atlas(DOTTED, "forms.tsv")
    assert main(["analyse", "forms.tsv", "--separators", "--no-report", "--out", "out"]) == 0
    assert np.array_equal(nd.read_matrix("out/distances.tsv").values, counted.values)


@pytest.mark.parametrize(
    ("notation", "forms"), [("categorical", (".", "-")), ("ipa", ("ma35-5", "ma355"))]
)
def test_categories_and_tones_stay_apart(notation, forms):
    cells = {site: {"q": form, "r": "a"} for site, form in zip("AB", forms, strict=True)}
    assert nd.distances(nd.Atlas.from_dict(cells, notation=notation))["A", "B"] > 0


@pytest.mark.parametrize("generator", [COUNTING, nd.AlignedGenerator()])
def test_a_saved_model_keeps_its_choice(tmp_path, generator):
    model = nd.fit(DOTTED, generator)
    loaded = nd.load_model(model.save(tmp_path / "model"))
    assert np.array_equal(loaded.distances_from(DOTTED).values, model.distances_from(DOTTED).values)


def test_a_model_of_an_earlier_release_counts_them(tmp_path):
    model = nd.fit(DOTTED, COUNTING)
    members = dict(np.load(model.save(tmp_path / "model")))
    header = json.loads(members["header"].tobytes())
    del header["generator"][1]["separators"]
    members["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(tmp_path / "old.npz", **members)
    found = nd.load_model(tmp_path / "old.npz").distances_from(DOTTED)
    assert np.array_equal(found.values, model.distances_from(DOTTED).values)
