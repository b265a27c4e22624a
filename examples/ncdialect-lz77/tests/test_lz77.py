from ncdialect.testing import check_compressor


def test_conforms():
    check_compressor("lz77")
