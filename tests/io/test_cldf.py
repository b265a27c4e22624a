import json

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


def test_a_dataset_needs_no_metadata(save):
    folder = save("ID,Language_ID,Parameter_ID,Form\n1,a,x,pa\n", "d/forms.csv").parent
    assert nd.read_atlas(folder).forms("a", "x") == ("pa",)


@pytest.mark.parametrize("url", ["https://example.invalid/words.csv", "../words.csv", "/words.csv"])
def test_only_the_folder_is_read(dataset, url):
    with pytest.raises(nd.InputError, match="its own folder"):
        nd.read_atlas(dataset(url))
