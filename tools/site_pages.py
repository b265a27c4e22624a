"""MkDocs hooks that put the README and the changelog on the site, with links that work there."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
MOVED = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}


def on_files(files, config):
    for name, page in MOVED.items():
        files.append(File.generated(config, page, abs_src_path=str(ROOT / name)))
    return files


def on_page_markdown(markdown, page, **_):
    """Rewrite links that are written for the repository, where two pages lie above docs/."""
    up = "../" * page.file.src_uri.count("/")
    above = "" if page.file.src_uri in MOVED.values() else f"{up}../"
    for name, moved in MOVED.items():
        markdown = markdown.replace(f"]({above}{name}", f"]({up}{moved}")
    # A repeated heading is #audit-1 in a repository's viewer, and #audit_1 here.
    return re.sub(r"(\.md#\w+)-1\)", r"\1_1)", markdown.replace("](docs/", "]("))
