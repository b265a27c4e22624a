import ast
import graphlib
import importlib
import re
import subprocess
import sys
from pathlib import Path

import ncdialect as nd

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "ncdialect"


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "ncdialect":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("ncdialect."):
            yield node.module.split(".")[1]


def test_imports_run_down_the_table_in_the_manual():
    page = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    order = re.findall(r"`(\w+)/?`", " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)))
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if not own.startswith("__"):
            upward = [name for name in imported_by(path) if order.index(name) > order.index(own)]
            assert not upward, path


def test_the_main_job_loads_nothing_heavy():
    script = (
        "import sys, ncdialect as nd; nd.distances(nd.simulate_atlas(5, 20)); print(*sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "ncdialect" in output.stdout.split()
    assert not {"scipy", "matplotlib", "pandas", "pluggy"} & set(output.stdout.split())


def test_a_type_checker_sees_every_public_name():
    imports = ast.walk(ast.parse((PACKAGE / "__init__.py").read_text(encoding="utf-8")))
    named = set()
    for node in (node for node in imports if isinstance(node, ast.ImportFrom)):
        names = [alias.name for alias in node.names]
        named.update(importlib.import_module(node.module).__all__ if names == ["*"] else names)
    assert named - {"plot", "__version__"} == set(nd.__all__)


def test_no_module_imports_itself_through_others():
    graph = {}
    for path in PACKAGE.rglob("*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        graph[name.removesuffix(".__init__")] = [n for n in nodes if isinstance(n, ast.ImportFrom)]

    def targets(node):
        own = (f"{node.module}.{alias.name}" for alias in node.names)
        return [name if name in graph else node.module for name in own]

    edges = {name: {t for node in nodes for t in targets(node)} for name, nodes in graph.items()}
    assert len(list(graphlib.TopologicalSorter(edges).static_order())) >= len(graph)


def test_only_the_default_methods_know_their_own_classes():
    checks = re.compile(r"isinstance\([^)]*(Aligned|Profile)|[=!]= \"(aligned|profile)\"")
    outside = [p for p in PACKAGE.rglob("*.py") if p.parent.name not in ("aligned", "prose")]
    assert [path.name for path in outside if checks.search(path.read_text(encoding="utf-8"))] == []
