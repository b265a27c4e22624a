import csv
from pathlib import Path

import pytest

import ncdialect as nd
from ncdialect.cli import main

TEXTS = nd.simulate_texts(n_sites=4)[0]


@pytest.fixture
def atlas(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    atlas = nd.simulate_atlas(24, 40, variants=0, missing=0)
    nd.write_atlas(atlas.without(sites=["site-07"]), "known.tsv", sites="sites.tsv")
    nd.write_atlas(atlas.select(["site-07"]), "new.tsv")
    return atlas


def identified(line):
    assert main(f"identify {line} --out out".split()) == 0
    with Path("out/origins.tsv").open(encoding="utf-8") as file:
        return {row.pop("newcomer"): row for row in csv.DictReader(file, delimiter="\t")}


def test_it_prints_writes_and_draws_what_the_library_answers(atlas, capsys):
    row = identified("known.tsv new.tsv --sites sites.tsv --figures png --basemap coasts")
    row = row["site-07"]
    identifier = nd.Identifier(nd.read_atlas("known.tsv", sites="sites.tsv"))
    origin = identifier.identify(atlas.select(["site-07"]))["site-07"]
    assert f"site-07: {origin}" in capsys.readouterr().out
    assert (row["group"], float(row["radius_km"])) == (origin.group, origin.radius)
    assert float(row[f"p({origin.group})"]) == origin.probability
    assert Path("out/figures/origin-1-site-07.png").is_file()
    identified("known.tsv new.tsv --sites sites.tsv --keep vowels")
    assert not Path("out/figures").exists()


@pytest.mark.parametrize(
    ("header", "options"), [("q,a", "--column item=q --column form=a"), ("no,item,form", "")]
)
def test_one_speakers_list_may_have_its_own_headers_or_row_numbers(atlas, header, options):
    known = [[row["site"], row["item"], row["form"]] for row in atlas.to_records()]
    nd.write_table("own.csv", ["site", *header.split(",")[-2:]], known)
    rows = [[n, *row[1:]] for n, row in enumerate(known) if row[0] == "site-07"]
    rows.append([9999, rows[0][1], "ʃa"])
    nd.write_table("anna.csv", header.split(","), [row[bool(options) :] for row in rows])
    assert identified(f"own.csv anna.csv {options}")["anna"]["group"] == "site-07"


def test_a_lone_chat_transcript_is_refused(atlas, capsys):
    nd.write_table("talk.tsv", ["site", "text"], [[s, t.decode()] for s, t in TEXTS.items()])
    Path("new.txt").write_text("@Begin\n*INF:\teg veit .\n@End\n")
    assert main(["identify", "talk.tsv", "new.txt"]) == 1
    assert "CHAT" in capsys.readouterr().err


@pytest.mark.parametrize("header", ["", "item,form\n", "gloss,IPA\n", "item,anna\n"])
def test_one_speakers_list_needs_no_site_column(atlas, header):
    lines = (f"{item},{atlas.forms('site-07', item)[0]}\n" for item in atlas.items)
    Path("anna.csv").write_text(header + "".join(lines), "utf-8")
    expected = identified("known.tsv new.tsv --sites sites.tsv")["site-07"]
    assert identified("known.tsv anna.csv --sites sites.tsv --layout long") == {"anna": expected}


@pytest.mark.parametrize("header", ["item form notes", "form item", "item form segments"])
def test_one_speakers_list_may_have_other_columns(atlas, header):
    cells = [{"item": item, "form": atlas.forms("site-07", item)[0]} for item in atlas.items]
    for row in cells:
        row |= {
            "notes": "asked twice",
            "segments": " ".join(atlas.segments("site-07", row["item"])[0]),
        }
    nd.write_table("anna.csv", header.split(), [[row[h] for h in header.split()] for row in cells])
    assert identified("known.tsv anna.csv") == {"anna": identified("known.tsv new.tsv")["site-07"]}


def test_one_speakers_list_may_have_variants_on_lines_of_one_cell(atlas):
    rows = [[item, atlas.forms("site-07", item)[0]] for item in atlas.items]
    rows[3][1] += "\nkata"
    nd.write_table("anna.csv", ["item", "form"], rows)
    nd.write_table("named.csv", ["site", "item", "form"], [["anna", *row] for row in rows])
    assert identified("known.tsv anna.csv") == identified("known.tsv named.csv")


def test_one_text_in_a_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    texts, _ = nd.simulate_texts(4, 2000)
    site = texts.labels[2]
    nd.write_table("talk.tsv", ["site", "text"], [[s, t.decode()[500:]] for s, t in texts.items()])
    Path("letter.txt").write_text(texts[site].decode()[:500].replace(" ", ",\n", 9), "utf-16")
    assert identified("talk.tsv letter.txt")["letter"]["group"] == site
    assert "flatter" in capsys.readouterr().err


def test_a_file_of_the_users_is_spared(atlas, capsys):
    Path("origins.tsv").write_text("mine")
    assert main(["identify", "known.tsv", "new.tsv", "--out", "."]) == 1
    assert Path("origins.tsv").read_text() == "mine"
