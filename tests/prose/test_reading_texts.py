import random
from pathlib import Path

import pytest

import ncdialect as nd
from ncdialect.cli import main

SAID = [
    ("Voss", "kari", "eg veit ikkje"),
    ("Voss", "ola", "kva seier du"),
    ("Oslo", "ola", "jeg vet ikke"),
]
POOLED = {"Voss": b"eg veit ikkje\nkva seier du", "Oslo": b"jeg vet ikke"}


@pytest.fixture(autouse=True)
def _saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for site, speaker, text in SAID:
        Path("sites", site).mkdir(parents=True, exist_ok=True)
        Path("sites", site, f"{speaker}.txt").write_text(text)
    nd.write_table("table.csv", ["Village", "Speaker", "Transcript"], SAID)


@pytest.mark.parametrize("path", ["sites", "table.csv"])
def test_speakers_are_joined_or_kept_apart(path):
    assert dict(nd.read_texts(path)) == POOLED
    speakers = nd.read_texts(path, by="speaker")
    assert dict(speakers) == {f"{site}/{who}": text.encode() for site, who, text in SAID}
    placed = speakers.placed(nd.SiteMap({"Voss": (60.6, 6.4)}))
    assert placed.coordinates == dict.fromkeys(["Voss/kari", "Voss/ola"], (60.6, 6.4))


def test_what_lies_beside_the_texts_is_named_and_not_measured():
    Path("sites/README.txt").write_text("Recorded in 1950.")
    Path("sites/Voss/kari.wav").write_bytes(b"RIFF\0")
    with pytest.warns(nd.NcdialectWarning, match="Not read: 'README.txt'"):
        assert dict(nd.read_texts("sites")) == POOLED
    nd.write_table("sites/Voss/ages.tsv", ["speaker", "age"], [["ola", 70]])
    with pytest.warns(nd.NcdialectWarning, match="Not read: 'ages.tsv', 'kari.wav'"):
        assert list(nd.read_texts("sites/Voss")) == ["kari", "ola"]


def test_unusual_headers_are_named():
    nd.write_table("odd.tsv", ["Sted", "Tale"], [(site, text) for site, _, text in SAID])
    with pytest.raises(nd.InputError, match="--column text=Tale") as caught:
        nd.read_texts("odd.tsv")
    assert caught.value.readings == [{"columns": {"site": "Sted", "text": "Tale"}}]
    assert dict(nd.read_texts("odd.tsv", columns={"site": "Sted", "text": "Tale"})) == POOLED


def test_transcription_marks_are_dropped_and_speech_is_not():
    line = (
        "*CHI: eg (.) veit [laughs] 00:12 ((nods)) hei(n)t <overlap>\nSpeaker 2: ja:a (0.5) nei: so"
    )
    texts = nd.Transcripts.of({"a": line}).without(nd.TRANSCRIPTION_MARKS)
    assert texts["a"].split() == b"eg veit hei(n)t ja:a nei: so".split()
    assert (
        nd.read_texts("sites", drop=["eg ", r"\bdu$"])["Voss"].split()
        == b"veit ikkje kva seier".split()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "[laughs"}, "no regular expression"),
        ({"by": "year"}, "by 'year'"),
        ({"sheet": "a"}, "no columns"),
    ],
)
def test_an_option_that_cannot_apply_is_an_error(options, message):
    with pytest.raises(nd.InputError, match=message):
        nd.read_texts("sites", **options)


def test_the_command_takes_a_table_of_utterances(capsys):
    texts, sites = nd.simulate_texts(6, 600)
    rows = [
        (site, f"speaker {turn % 2}", "A: [cough] " + " ".join(words[30 * turn : 30 * turn + 30]))
        for site in texts
        for words in [texts[site].decode().split()]
        for turn in range(20)
    ]
    nd.write_table("talk.tsv", ["site", "speaker", "text"], rows)
    nd.write_table(
        "map.tsv", ["site", "lat", "lon"], [(s, *at) for s, at in sites.coordinates.items()]
    )
    assert main(["analyse", "talk.tsv", "--drop-marks", "--no-report", "--out", "out"]) == 0
    assert nd.read_matrix("out/distances.tsv") == nd.distances(texts)
    assert (
        main(
            [
                "analyse",
                "talk.tsv",
                "--by",
                "speaker",
                "--sites",
                "map.tsv",
                "--replicates",
                "4",
                "--out",
                "out",
            ]
        )
        == 0
    )
    assert len(nd.read_matrix("out/distances.tsv")) == 12
    assert main(["compare", "talk.tsv", "--sites", "map.tsv", "--replicates", "0"]) == 0
    assert "cosine_delta" in capsys.readouterr().out
    with pytest.raises(nd.InputError, match="read_texts"):
        nd.read_atlas("talk.tsv")


def test_a_cell_may_hold_a_whole_interview_and_a_slip_splits_no_site():
    long = "eg veit ikkje\n" * 20_000
    nd.write_table("long.csv", ["site", "text"], [("Voss", long), ("VOSS.", "ja"), ("Oslo", "nei")])
    assert dict(nd.read_texts("long.csv")) == {"Voss": f"{long}ja".encode(), "Oslo": b"nei"}
    with pytest.raises(nd.InputError, match="read_texts"):
        nd.read_atlas("long.csv")
    Path("cut.csv").write_text("site,text\nVoss,ja, eg veit\n")
    with pytest.raises(nd.InputError, match=r"row 2, column 3: .* in double quotes"):
        nd.read_texts("cut.csv")


def test_periods_are_asked_about_and_other_columns_are_kept():
    rows = [
        ("Voss", 1950, "f", "eg veit"),
        ("Voss", 2020, "f", "eg vet"),
        ("Oslo", 2020, "m", "jeg"),
    ]
    nd.write_table("years.tsv", ["site", "Year", "sex", "text"], rows)
    with pytest.raises(nd.InputError, match=r"(?s)1950 and of 2020.*--by Year.*--by site"):
        nd.read_texts("years.tsv")
    assert nd.read_texts("years.tsv", by="site").attributes["Voss"] == {"site": "Voss", "sex": "f"}
    apart = nd.read_texts("years.tsv", by=["site", "year"])
    assert list(apart) == ["Voss/1950", "Voss/2020", "Oslo/2020"]
    assert apart.attributes["Voss/1950"]["Year"] == "1950"


@pytest.mark.parametrize("label", ["Åse: ", "Иван: ", "interviewer: ", "A:", "甲：（笑）"])
def test_speaker_labels_in_any_script(label):
    texts = nd.Transcripts.of({"a": f"{label}ja\nja: nei"}).without(nd.TRANSCRIPTION_MARKS)
    assert texts["a"].split() == [b"ja", b"ja:", b"nei"]


def test_the_command_leaves_genomes_to_zstd():
    rng = random.Random(0)
    Path("genes").mkdir()
    for name in "abc":
        Path("genes", name).write_text("".join(rng.choices("ACGT", k=2000)))
    assert main(["analyse", "genes", "--no-report", "--out", "out"]) == 0
    assert nd.read_matrix("out/distances.tsv") == nd.DistanceEngine().matrix(nd.read_texts("genes"))


def test_speakers_go_by_the_headers_that_an_atlas_takes():
    nd.write_table("de.tsv", ["Ort", "Sprecher", "Text"], SAID)
    assert dict(nd.read_texts("de.tsv", by="speaker")) == dict(nd.read_texts("sites", by="speaker"))
