import ast
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "ncdialect"


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "ncdialect":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("ncdialect."):
            yield node.module.split(".")[1]


def test_imports_run_down_the_table_in_the_manual():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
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
