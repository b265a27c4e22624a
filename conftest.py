import sys

import pytest


@pytest.fixture(autouse=True)
def _examples_leave_nothing_behind(request):
    """The examples in docstrings write files and open figures."""
    if not isinstance(request.node, pytest.DoctestItem):
        yield
        return
    request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
