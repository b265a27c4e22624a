import itertools
import json
import shutil
import zipfile

import pytest

import ncdialect as nd

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"


def described(kind, url, **columns):
    schema = [{"name": name, "propertyUrl": TERMS + term} for term, name in columns.items()]
    return {"dc:conformsTo": TERMS + kind, "url": url, "tableSchema": {"columns": schema}}


@pytest.fixture
def dataset(save):
    def dataset(url="words.csv"):
        save("L,P,F,S\n1,x,pa ta,p a + t a\n2,y,ba,b/p a\n", "cldf/words.csv")
        save("K,N,Y,X\n3,Unused,,\n2,South,1,2\n1,North,3,4\n", "cldf/lects.csv")
        save("K,N\nx,foot\ny,foot\n", "cldf/concepts.csv")
        forms = {"languageReference": "L", "parameterReference": "P", "form": "F", "segments": "S"}
        tables = [
            described("FormTable", url, **forms),
            described("LanguageTable", "lects.csv", id="K", name="N", latitude="Y", longitude="X"),
            described("ParameterTable", "concepts.csv", id="K", name="N"),
        ]
        return save(json.dumps({"tables": tables}), "cldf/Wordlist-metadata.json")

    return dataset


def test_the_metadata_names_the_files_and_their_columns(dataset):
    metadata = dataset()
    expected = nd.Atlas.from_records(
        [("North", "foot", "pa ta", "p a t a"), ("South", "foot (2)", "ba", "p a")],
        coordinates={"North": (3, 4), "South": (1, 2)},
    )
    for path in metadata, metadata.parent, metadata.parent.parent:
        assert nd.read_atlas(path) == expected
    assert len(nd.read_atlas(metadata).sources) == 4
    assert not nd.is_text_folder(metadata.parent)


def test_a_site_file_may_use_the_ids(dataset, save):
    atlas = nd.read_atlas(dataset(), save("site,group\n1,a\n2,b\n", "sites.csv"))
    assert (atlas.groups, atlas.coordinates["1"]) == ({"1": "a", "2": "b"}, (3, 4))


def test_two_tables_of_forms_are_refused(save):
    kind = "http://cldf.clld.org/v1.0/terms.rdf#"
    for name in "ab":
        save(f"ID,Language_ID,Parameter_ID,Form\n1,{name},hand,kətu\n", f"two/{name}.csv")
    tables = [{"url": f"{name}.csv", "dc:conformsTo": f"{kind}FormTable"} for name in "ab"]
    metadata = json.dumps({"dc:conformsTo": f"{kind}Wordlist", "tables": tables})
    with pytest.raises(nd.InputError, match="two tables as the FormTable"):
        nd.read_atlas(save(metadata, "two/cldf-metadata.json"))


def test_a_dataset_needs_no_metadata(save):
    folder = save("ID,Language_ID,Parameter_ID,Form\n1,a,x,pa\n", "d/forms.csv").parent
    assert nd.read_atlas(folder).forms("a", "x") == ("pa",)


@pytest.mark.parametrize("url", ["https://example.invalid/words.csv", "../words.csv", "/words.csv"])
def test_only_the_folder_is_read(dataset, url):
    with pytest.raises(nd.InputError, match="its own folder"):
        nd.read_atlas(dataset(url))


EXPECTED = [("a", "x", "pâ", "p â"), ("a", "x", "ba", "b a"), ("b", "y", "ta", "t a")]
TERMS_IN_ORDER = ("languageReference", "parameterReference", "form", "segments")
ROWS = "a,x,pâ,p â\na,x,ba,b a\nb,y,ta,t a\n"


def wordlist(save, content, group=(), table=(), **columns):
    forms = described("FormTable", "f.csv", **dict(zip(TERMS_IN_ORDER, "LPFS", strict=True)))
    for column in forms["tableSchema"]["columns"]:
        column |= columns.get(column["name"], {})
    save(content, "d/f.csv")
    return save(json.dumps({"tables": [forms | dict(table)], **dict(group)}), "d/x-metadata.json")


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("L,P,F,S\n" + ROWS.replace(" ", "|"), {"S": {"separator": "|"}}),
        ("L,P,F,S\n" + ROWS + "b,x,nil,nil\n", {"group": {"null": ["nil", ""]}}),
        ("L,P,F,S\n" + ROWS.replace(",x,", ",,"), {"P": {"default": "x"}}),
        ("Taal,P,Vorm,S\n" + ROWS, {"L": {"titles": "Taal"}, "F": {"titles": {"nl": ["Vorm"]}}}),
        (ROWS, {"table": {"dialect": {"header": False}}}),
        (
            ("L,P,F,S\n" + ROWS).encode("mac_roman"),
            {"group": {"dialect": {"encoding": "macintosh"}}},
        ),
        (
            "A title\nL!P!F!S\n% a remark\n" + ROWS.replace(",", "!").replace("ba", "'ba'"),
            {
                "table": {
                    "dialect": {
                        "delimiter": "!",
                        "skipRows": 1,
                        "commentPrefix": "%",
                        "quoteChar": "'",
                    }
                }
            },
        ),
    ],
)
def test_a_table_is_read_as_its_metadata_says(save, content, settings):
    assert nd.read_atlas(wordlist(save, content, **settings)) == nd.Atlas.from_records(EXPECTED)


def test_a_form_may_serve_several_items(save):
    atlas = nd.read_atlas(wordlist(save, "L,P,F,S\na,arm;hand,ruka,\n", P={"separator": ";"}))
    assert atlas.forms("a", "arm") == atlas.forms("a", "hand") == ("ruka",)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,x,p,p,p\n", "row 4: the row is ragged"),
        ('a,x,"pa,\n', "row 4: a quote"),
        (",x,p,\n", "row 4"),
    ],
)
def test_a_fault_is_named_by_its_line(save, row, message):
    with pytest.raises(nd.InputError, match=f"f.csv, {message}"):
        nd.read_atlas(wordlist(save, "L,P,F,S\n\nb,y,ta,\n" + row))


def test_a_dataset_or_its_tables_may_be_zipped(dataset, tmp_path_factory):
    folder, elsewhere = dataset().parent, tmp_path_factory.mktemp("zips")
    expected = nd.read_atlas(folder)
    with zipfile.ZipFile(folder / "words.csv.zip", "w") as archive:
        archive.write(folder / "words.csv", "words.csv")
    (folder / "words.csv").unlink()
    assert nd.read_atlas(folder) == expected
    for depth, root in enumerate([folder, folder.parent, folder.parent.parent]):
        inside = folder.relative_to(root)
        path = shutil.make_archive(elsewhere / str(depth), "zip", root, inside)
        assert nd.read_atlas(path) == expected


def test_a_structure_dataset_is_categorical(save):
    save("ID,Name,Family\n1,North,Hill\n2,South,\n", "d/languages.csv")
    rows = '1,1,order,"SOV, rigid"\n2,2,order,SVO\n3,1,cases,2\n4,2,cases,?\n'
    folder = save("ID,Language_ID,Parameter_ID,Value\n" + rows, "d/values.csv").parent
    atlas = nd.read_atlas(folder)
    assert atlas.notation.name == "categorical"
    assert atlas.forms("North", "order") == ("SOV, rigid",)
    assert atlas.present.tolist() == [[True, True], [True, False]]
    assert atlas.attributes["North"] == {"ID": "1", "Family": "Hill"}


def test_real_datasets(shared):
    case = shared / "cases" / "cldf-separator-and-null"
    given, clean = (nd.read_atlas(case / name) for name in ("cldf", "clean.tsv"))
    for site, item in itertools.product(clean.sites, clean.items):
        assert given.forms(site, item) == clean.forms(site, item)
    assert "|" not in "".join(given.variants.segments)
    ewave = nd.read_atlas(shared / "formats" / "cldf-structure")
    assert (len(ewave.sites), len(ewave.items), len(ewave.coordinates)) == (77, 235, 77)
    assert set(ewave.variants.forms) == set("ABCDX")


@pytest.mark.parametrize("name", ["words.json", "metadata.json", "Dataset.JSONLD"])
def test_the_metadata_may_have_any_name(dataset, save, name):
    metadata = dataset()
    expected = nd.read_atlas(metadata)
    save('{"title": "no metadata"}', "cldf/other.json")
    renamed = metadata.rename(metadata.with_name(name))
    assert nd.read_atlas(renamed) == nd.read_atlas(renamed.parent) == expected


def test_a_row_may_end_before_its_empty_cells(dataset, save):
    metadata = dataset()
    expected = nd.read_atlas(metadata)
    save("K,N,Y,X,Comment\n3,Unused\n2,South,1,2\n1,North,3,4,old\n", "cldf/lects.csv")
    assert nd.read_atlas(metadata).coordinates == expected.coordinates


@pytest.mark.parametrize(
    ("value", "sites"),
    [
        ({"valueUrl": "abcd1234"}, ("abcd1234",)),
        ({"default": "abcd1234"}, ("abcd1234",)),
        ({"valueUrl": "languages.csv#{Lect}"}, ("a", "b")),
        ({"valueUrl": "https://example.invalid/lect-{Lect}"}, ("lect-a", "lect-b")),
    ],
)
def test_a_virtual_column_counts(save, value, sites):
    forms = described("FormTable", "f.csv", parameterReference="P", form="F")
    virtual = {"name": "L", "virtual": True, "propertyUrl": TERMS + "languageReference"}
    forms["tableSchema"]["columns"] += [{"name": "Lect"}, virtual | value]
    save("P,F,Lect\nx,pa,a\nx,ba,b\n", "d/f.csv")
    assert nd.read_atlas(save(json.dumps({"tables": [forms]}), "d/m.json")).sites == sites
