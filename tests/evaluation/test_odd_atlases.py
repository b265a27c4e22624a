from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ncdialect as nd

NOTATIONS = ["ipa", "xsampa", "categorical", nd.Notation(ignore="?a")]
forms = st.text("a?tˈ5 ʰ\u0303", max_size=3)
cells = st.lists(forms, max_size=3)
rows = st.fixed_dictionaries(dict.fromkeys(["one", "two", "three"], cells))
JOBS = [
    nd.levenshtein,
    nd.tokenised_levenshtein,
    nd.pmi_levenshtein,
    nd.weighted_identity,
    nd.check_data,
    nd.cronbach_alpha,
    partial(nd.split_half, splits=1),
    partial(nd.explain_group, group=["A"]),
    partial(nd.explain_item, item="two"),
    partial(nd.compare, baselines=[], replicates=2),
]


@pytest.mark.filterwarnings("ignore::ncdialect.NcdialectWarning")
@settings(max_examples=40)
@given(rows=st.lists(rows, min_size=1, max_size=4), notation=st.sampled_from(NOTATIONS))
def test_an_odd_atlas_gives_a_printable_result_or_a_clear_error(rows, notation):
    for job in JOBS:
        with suppress(nd.NcdialectError):
            atlas = nd.Atlas.from_dict(dict(zip("ABCD", rows, strict=False)), notation=notation)
            assert "nan" not in repr(job(atlas)).split()
