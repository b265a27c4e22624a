import gzip
import io
import subprocess
import sys
import zipfile

import pytest

import ncdialect as nd
from ncdialect._util.files import atomic_file

NAMES = [
    ("cp1252", "Tromsø Bømlo Ål"),
    ("cp1252", "Peñíscola Logroño Ávila"),
    ("cp1252", "Évolène Neuchâtel"),
    ("cp1250", "Plzeň Třebíč Břeclav Děčín"),
    ("cp1250", "Łódź Gdańsk Białystok Częstochowa"),
    ("cp1251", "Уфа Омск"),
    ("cp1253", "Αθήνα Πάτρα Ιωάννινα"),
    ("cp1252", "Þórshöfn Ísafjörður"),
    ("gbk", "北京 长沙 成都"),
    ("cp932", "東京 鹿児島 さいたま"),
]


@pytest.mark.parametrize(("encoding", "names"), NAMES)
def test_code_pages_are_told_apart(save, encoding, names):
    text = "site,group\n" + "".join(f"{site},north\n" for site in names.split())
    with pytest.warns(nd.NcdialectWarning, match="guessed as.*which gives.*--encoding"):
        assert nd.read_sites(save(text, encoding=encoding)).sites == tuple(names.split())


@pytest.mark.parametrize("plain_rows", [0, 3000])
@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Bodø"), ("cp1251", "Уфа")])
def test_a_guess_on_thin_evidence_is_shown_and_can_be_overruled(save, encoding, name, plain_rows):
    sites = (*(f"site {n}" for n in range(plain_rows)), name)
    path = save("site,group\n" + "".join(f"{site},north\n" for site in sites), encoding=encoding)
    with pytest.warns(nd.NcdialectWarning, match="guessed as") as caught:
        guessed = nd.read_sites(path).sites[-1]
    assert repr(guessed) in str(caught[0].message)
    assert nd.read_sites(path, encoding=encoding).sites == sites


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("named", [None, "cp1250"])
def test_unicode_needs_no_guess(save, encoding, named):
    path = save("site,group\nSüd,ʃ\n", encoding=encoding)
    assert nd.read_sites(path, encoding=named).groups == {"Süd": "ʃ"}


def test_unicode_does_not_load_the_detector(save):
    code = "import sys, ncdialect as nd; nd.read_sites(sys.argv[1]); exit('chardet' in sys.modules)"
    assert not subprocess.run([sys.executable, "-c", code, save("site,group\nSüd,ʃ\n")]).returncode


def zipped(member):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(member, "x")
    return content.getvalue()


UNREAD = {
    "a.RData": (gzip.compress(b"RDX3\nX\n"), "an R workspace.*load"),
    "a.rds": (gzip.compress(b"X\n"), "an R object.*readRDS"),
    "a.tsv.gz": (gzip.compress(b"a\tb\n"), "a compressed file.*Unpack"),
    "a.nex": (b"#NEXUS\nBEGIN DATA;\n", "a Nexus file.*read.nexus"),
    "a.shp": (b"\0\0\x27\x0a" + bytes(96), "shapefile.*GeoJSON"),
    "a.dbf": (b"\x03\x7c\x01\x01" + bytes(28), "shapefile.*GeoJSON"),
    "shapes.zip": (zipped("a.shp"), "zipped shapefile.*GeoJSON"),
    "tables.zip": (zipped("a.tsv"), "zip archive.*Unpack"),
    "a.docx": (zipped("word/document.xml"), "word processor"),
    "a.csv": (b"\n<!DOCTYPE html>\n<html>", "a web page"),
}


@pytest.mark.parametrize("read", [nd.read_atlas, nd.read_sites, nd.read_matrix])
@pytest.mark.parametrize("name", UNREAD)
def test_a_file_that_is_not_read_is_named(save, name, read):
    content, message = UNREAD[name]
    with pytest.raises(nd.InputError, match=f"{name} is .*{message}"):
        read(save(content, name))


def test_a_file_written_in_pieces_is_whole_or_untouched(save):
    path = save("old")

    def interrupted():
        with atomic_file(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


TRANSCRIPTS = {
    "cha": ("@UTF8\n@Begin\n*SPK:\teg veit .\n", "a CHAT transcript.*CLAN"),
    "xml": ('<?xml version="1.0"?>\n<TEI><u>eg veit</u></TEI>', "a TEI file.*<u>"),
    "eaf": ('<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT/>', "an ELAN file.*export"),
    "TextGrid": ('File type = "ooTextFile"\nObject class = "TextGrid"', "a Praat file.*tier"),
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("suffix", TRANSCRIPTS)
def test_transcripts_with_markup_are_named_until_they_are_exported(save, suffix, encoding):
    content, message = TRANSCRIPTS[suffix]
    folder, _ = (save(content, f"talk/{site}.{suffix}", encoding).parent for site in "AB")
    with pytest.raises(nd.InputError, match=f"A.{suffix} is {message}"):
        nd.read_texts(folder)
    for site in "AB":
        save("<laughs> @ eg veit", f"talk/{site}.txt")
    with pytest.warns(nd.NcdialectWarning, match="Not read"):
        assert nd.read_texts(folder)["A"] == b"<laughs> @ eg veit"
