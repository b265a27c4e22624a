"""Seeded properties: what is written reads back, and no input raises a foreign error."""

import contextlib
import csv
import io
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ncdialect as nd
from ncdialect._util.labels import clean_name
from ncdialect.io.tables import sheet
from ncdialect.io.tables.delimited import Delimited

AWKWARD = st.sampled_from(
    [*"aəʃé\"'#=+-@?,;|/ .01&%\t\n", " / ", ".0", "NA", "site", "item", "form", "lat", "long"]
)
WORDS = st.lists(AWKWARD, min_size=1, max_size=4).map("".join).map(clean_name).filter(bool)
NAMES = st.lists(WORDS, min_size=1, max_size=4, unique=True)
PIECES = [
    *'\t\t\n\n\r,;"# /-@é\0 0123',
    *("site\titem\tform\n", "site,lat,lon\n", "\ta\tb\n", "A\t", "0.5", "NA", " / ", "tokens"),
    *("&#", "<kml>", "{", "[", "2\n", "group", "# ncdialect: layout=long notation"),
]
FILES = st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=25).map(
    lambda pieces: "".join(pieces).encode()
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@st.composite
def atlases(draw):
    sites, items = draw(NAMES), draw(NAMES)
    rows = {site: {item: draw(st.lists(WORDS, max_size=2)) for item in items} for site in sites}
    rows[sites[0]][items[0]].append(draw(WORDS))
    position = st.tuples(st.floats(-90, 90), st.floats(-180, 180))
    return nd.Atlas.from_dict(
        rows,
        coordinates=draw(st.dictionaries(st.sampled_from(sites), position)),
        groups=draw(st.dictionaries(st.sampled_from(sites), WORDS)),
        notation=draw(st.sampled_from(["ipa", "xsampa", "categorical"])),
    )


@pytest.mark.parametrize("suffix", ["tsv", "csv"])
@given(atlas=atlases())
def test_a_long_table_reads_back_equal(folder, suffix, atlas):
    assert nd.read_atlas(nd.write_atlas(atlas, folder / f"a.{suffix}")) == atlas


@pytest.mark.parametrize("suffix", ["tsv", "csv", "txt"])
@given(atlas=atlases())
def test_a_wide_table_reads_back_equal_or_is_refused(folder, suffix, atlas):
    path, sites = folder / f"a.{suffix}", folder / "sites.csv"
    try:
        nd.write_atlas(atlas, path, layout="gabmap", sites=sites)
    except nd.InputError:
        assert suffix == "txt" or any("/" in form for form in atlas.variants.forms)
    else:
        assert nd.read_atlas(path, sites) == atlas


@pytest.mark.parametrize("suffix", ["tsv", "csv", "dif", "phy"])
@given(labels=NAMES, data=st.data())
def test_a_matrix_reads_back_equal(folder, suffix, labels, data):
    count = len(labels) * (len(labels) - 1) // 2
    distance = st.floats(-1e300, 1e300) | st.just(np.nan)
    triangle = data.draw(st.lists(distance, min_size=count, max_size=count))
    matrix = nd.DistanceMatrix.from_condensed(triangle, labels)
    assert nd.read_matrix(nd.write_matrix(matrix, folder / f"m.{suffix}")) == matrix


@given(st.lists(st.lists(st.text('ab,"\nə#', max_size=20), min_size=2, max_size=3), min_size=1))
def test_cells_split_as_the_csv_module_writes_them(rows):
    rows, text = [["a", "b"], *rows], io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sheet, "_BLOCK_BYTES", 16)
        texts, codes, lengths, _ = sheet.split_cells(
            Delimited.of_text("", text.getvalue().encode())
        )
    assert [texts[code] for code in codes[1:-1]] == [cell for row in rows for cell in row]
    assert lengths[1:-1].tolist() == list(map(len, rows))


@pytest.mark.parametrize("name", ["forms", "sites", "sites.kml", "sites.json", "matrix", "m.dif"])
@settings(max_examples=150)
@given(content=FILES)
def test_readers_raise_only_their_own_errors(folder, name, content):
    (path := folder / name).write_bytes(content)
    (forms := folder / "good.tsv").write_text("\ta\nA\tp\n")
    with warnings.catch_warnings(), contextlib.suppress(nd.NcdialectError):
        warnings.simplefilter("ignore", nd.NcdialectWarning)
        if name.startswith("m"):
            assert len(nd.read_matrix(path))
        else:
            assert nd.read_atlas(*([path] if name == "forms" else [forms, path])).sites


@pytest.mark.parametrize("notation", ["ipa", "xsampa", "categorical"])
@given(form=st.text())
def test_the_segmenter_raises_only_its_own_errors(notation, form):
    with warnings.catch_warnings(), contextlib.suppress(nd.NcdialectError):
        warnings.simplefilter("ignore", nd.NcdialectWarning)
        assert all(nd.segment(form, notation))


HEADERS = st.sampled_from(
    ["", "site", "item", "form", "segments", "speaker", "year", "count", "lat", "lon", "No.", "a"]
)
VALUES = st.sampled_from(
    [*"AB12-?", "", "0", "1950", "kə", "[ka], ta (old)", "k a", "'ka", "NA", "ә", "Ka", "()", "a/b"]
)
OPTIONS = st.sampled_from(
    [
        *({}, {}, {"verbatim": True}, {"by": "speaker"}, {"by": ["site", 2]}, {"missing": "A"}),
        *({"notation": "xsampa"}, {"layout": "items-in-rows"}, {"separator": ","}),
        *({"columns": {role: 2}} for role in ("site", "item", "ignore", "speaker", "lat", "count")),
    ]
)


@settings(max_examples=300)
@given(header=st.lists(HEADERS, min_size=1, max_size=5), options=OPTIONS, data=st.data())
def test_any_table_is_read_or_refused(folder, header, options, data):
    header = data.draw(st.sampled_from([[], ["site"], ["site", "item", "form"]])) + header
    row = st.lists(VALUES, min_size=len(header), max_size=len(header))
    rows = [header, *data.draw(st.lists(row, max_size=6))]
    (path := folder / "any.tsv").write_text("".join("\t".join(r) + "\n" for r in rows), "utf-8")
    with warnings.catch_warnings(), contextlib.suppress(nd.NcdialectError):
        warnings.simplefilter("ignore", nd.NcdialectWarning)
        atlas = nd.read_atlas(path, **options)
        assert all(atlas.variants.forms)
        assert str(atlas.reading)
