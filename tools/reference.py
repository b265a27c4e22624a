"""Write docs/reference from the docstrings. With --check, fail if it is out of date."""

import argparse
import importlib
import inspect
import re
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import griffe

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "docs" / "reference"
NOTICE = "<!-- Written from the docstrings by tools/reference.py. Edit those, and run it. -->"
INTRODUCTION = """\
Every name here is reached from `import ncdialect as nd`, and `help(nd.name)` shows the same text.
Values are frozen. In types, `Floats`, `Ints` and `Bools` are NumPy arrays, and `PathLike` is a
`str` or a `Path`. The [manual](../../README.md#the-manual) explains the methods.

A **generator** writes a text for each site, a **compressor** sizes texts, the **engine** turns
sizes into distances, and **clustering** turns distances into trees and groups."""

# What most studies need, in the order of the work. The index leads with these.
FIRST = """
    read_atlas read_texts read_recordings Atlas check_data analyse Analysis write_report
    distances DistanceMatrix levenshtein cluster Tree bootstrap borders
    explain_groups explain_pair Identifier fit plot.group_map DistanceEngine
""".split()  # noqa: SIM905

# Each page's title, and the packages or modules whose public names it holds.
PIECES = {
    "generators": ("Generators", ["generators", "methods"]),
    "compressors": ("Compressors", ["compressors"]),
    "engine": ("The distance engine", ["engine"]),
    "clustering": ("Clustering", ["clustering"]),
}
OTHERS = {
    "pipeline": ("Analyses, borders and mixtures", ["analysis"]),
    "data": ("Atlases, texts and matrices", ["data", "datasets", "_util"]),
    "phonetics": ("Notations", ["phonetics"]),
    "io": ("Files", ["io"]),
    "measures": ("Measures", ["measures"]),
    "evaluation": ("Evaluation", ["evaluation"]),
    "explain": ("Explanation", ["explain"]),
    "identify": ("A new speaker", ["identify"]),
    "plot": ("Figures", ["plot"]),
    "report": ("The report", ["report"]),
    "testing": ("The conformance kit", ["testing"]),
    "errors": ("Errors", ["errors"]),
}
PAGE_OF = {package: page for page, (_, held) in (PIECES | OTHERS).items() for package in held}
NAMESPACES = {"": "nd.", "plot": "nd.plot.", "testing": "ncdialect.testing."}


@cache
def library():
    options = {"warnings": False, "returns_multiple_items": False}
    package = griffe.load(
        "ncdialect",
        search_paths=[ROOT / "src"],
        docstring_parser="google",
        resolve_aliases=True,
        docstring_options=options,
    )
    _inherit_docstrings(package)
    return package


def _inherit_docstrings(parent):
    """Give an override without a docstring that of its base, as `help` does."""
    for entry in parent.members.values():
        if entry.is_alias:
            continue
        _inherit_docstrings(entry)
        if parent.is_class and not entry.docstring:
            bases = (base.members.get(entry.name) for base in parent.mro())
            entry.docstring = next((b.docstring for b in bases if b and b.docstring), None)


def resolved(entry):
    """Follow an import. A function that is named like its module hides it, as in Python."""
    entry = entry.final_target if entry.is_alias else entry
    return entry[entry.name] if entry.is_module else entry


@cache
def public_names():
    """Return {name as users write it: its griffe object}."""
    found = {}
    for namespace, prefix in NAMESPACES.items():
        module = library()[namespace] if namespace else library()
        names = importlib.import_module(module.path).__all__
        names = sorted(names, key=lambda name: (name.lower(), name.swapcase()))
        found |= {prefix + name: resolved(module[name]) for name in names}
    return found


def members(cls):
    """Return a class's public methods and properties, inherited ones included."""
    own = {name: resolved(m) for name, m in cls.all_members.items() if not name.startswith("_")}
    return [
        member
        for _, member in sorted(own.items())
        if member.is_function or (member.is_attribute and member.labels & {"property", "cached"})
    ]


def sections(entry, *kinds):
    parsed = entry.docstring.parsed if entry.docstring else []
    return [section for section in parsed if not kinds or section.kind.value in kinds]


def row_types():
    """Find the classes with Attributes that users only get back, such as a table's rows."""
    found, waiting = {}, list(public_names().values())
    known = {entry.path for entry in waiting}
    while waiting:
        for cls in _returned_by(waiting.pop()):
            if cls.path not in known and sections(cls, "attributes"):
                known.add(cls.path)
                found[cls.name] = cls
                waiting.append(cls)
    return dict(sorted(found.items()))


def _returned_by(entry):
    annotations = [getattr(entry, "returns", None)]
    if entry.is_class:
        annotations += [*entry.bases, *(getattr(m, "annotation", None) for m in members(entry))]
        annotations += [a.annotation for s in sections(entry, "attributes") for a in s.value]
    for annotation in annotations:
        for part in annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ():
            package, _, path = getattr(part, "canonical_path", "").partition(".")
            if package == "ncdialect" and (cls := resolved(library()[path])).is_class:
                yield from [] if cls in getattr(entry, "resolved_bases", ()) else [cls]


def parameters(entry):
    """Return the parameters that a caller passes. attrs writes constructors only at run time."""
    value = importlib.import_module(entry.module.path)
    for name in entry.path.removeprefix(f"{entry.module.path}.").split("."):
        value = getattr(value, name)
    is_protocol = getattr(value, "_is_protocol", False)
    if entry.is_class and (is_protocol or issubclass(value, Exception | dict)):
        return []
    found = inspect.signature(value).parameters.values()
    if any(field.name.startswith("_") for field in getattr(value, "__attrs_attrs__", ())):
        return []  # Only the library builds a class that holds private values.
    return [p for p in found if p.name != "self" and not p.name.startswith("_")]


def signature(name, entry):
    """Write a call without its types, which stand beside each argument below it."""
    written = []
    for parameter in parameters(entry):
        starred = any(part.startswith("*") for part in written)
        if parameter.kind is parameter.KEYWORD_ONLY and not starred:
            written.append("*")
        bare = str(parameter.replace(annotation=parameter.empty, default=parameter.empty))
        is_plain = type(parameter.default) in (str, int, float, bool, tuple, type(None))
        default = repr(parameter.default) if is_plain else "..."
        written.append(bare if parameter.default is parameter.empty else f"{bare}={default}")
    returns = f" -> {entry.returns}" if getattr(entry, "returns", None) else ""
    call = f"{name}({', '.join(written)}){returns}"
    if len(call) > 100:
        call = "\n    ".join([f"{name}(", *(f"{part}," for part in written)]) + f"\n){returns}"
    return f"```python\n{call}\n```"


def prose(text):
    """Fence the doctests in a text."""
    return re.sub(r"^>>> .*(?:\n.+)*", r"```pycon\n\g<0>\n```", text, flags=re.MULTILINE)


def one_line(text):
    return " ".join(text.split())


def section_text(section):
    kind, value = section.kind.value, section.value
    if kind == "text":
        return prose(value)
    if kind == "admonition":
        return f"**{section.title}**\n\n{prose(value.description)}"
    if kind == "examples":
        return "**Examples**\n\n" + "\n\n".join(prose(text) for _, text in value)
    if kind in ("returns", "yields"):
        name = f"{value[0].name}: " if value[0].name else ""
        return f"**{kind.title()}:** {name}{one_line(value[0].description)}"
    return listing(kind.title(), value)


def listing(title, parts):
    """List parameters or attributes with their types, or errors."""
    lines = [f"**{title}**", ""]
    for part in parts:
        name, kind = getattr(part, "name", None), part.annotation
        label = f"`{name}` (`{kind}`)" if name and kind else f"`{name or kind}`"
        lines.append(f"- {label}: {one_line(part.description)}")
    return "\n".join(lines)


def inherited_attributes(cls):
    """Return the attributes that only the docstrings of a class's bases describe."""
    described = {}
    for owner in [cls, *cls.mro()]:
        for section in sections(owner, "attributes", "parameters"):
            for part in section.value:
                described.setdefault(part.name, None if owner is cls else part)
    return [part for part in described.values() if part]


def blocks_of(name, entry):
    """Yield the Markdown of one name, and then of its members."""
    yield f"## {entry.name}"
    if "." not in name:
        yield "Only returned, and not reached through `nd`."
    elif entry.is_function or (entry.is_class and parameters(entry)):
        yield signature(name, entry)
    else:
        yield f"`{name}`"
    yield from map(section_text, sections(entry))
    if not entry.is_class:
        return
    if inherited := inherited_attributes(entry):
        yield listing("Inherited attributes", inherited)
    for member in members(entry):
        yield f"### {entry.name}.{member.name}"
        is_call = member.is_function
        yield signature(member.name, member) if is_call else f"A property: `{member.annotation}`"
        yield from map(section_text, sections(member))


def index_of(page, entries):
    """Yield each of a page's names, with a table's row that links to it."""
    earlier = Counter()
    for name, entry in entries.items():
        # The second of two headings that differ only in case, as audit and Audit, gets a number.
        heading = entry.name.lower()
        anchor = f"{heading}-{earlier[heading]}" if earlier[heading] else heading
        earlier[heading] += 1
        summary = one_line(entry.docstring.value.partition("\n\n")[0]) if entry.docstring else ""
        if "." in name:
            yield name, f"| [`{name}`]({page}.md#{anchor}) | {summary.replace('|', '&#124;')} |"


def table(rows):
    return "\n".join(["| Name | Summary |", "|---|---|", *rows])


def pages():
    """Return {file name: text} for the whole reference."""
    held = defaultdict(dict)
    for name, entry in (public_names() | row_types()).items():
        held[PAGE_OF[entry.path.split(".")[1]]][name] = entry
    rows = {page: dict(index_of(page, entries)) for page, entries in held.items()}
    every = {name: row for page in rows.values() for name, row in page.items()}
    first = table(every[f"nd.{name}"] for name in FIRST)
    index, files = [NOTICE, "# Reference", INTRODUCTION, "## Start here", first], {}
    for heading, group in ("The four pieces", PIECES), ("The rest, by package", OTHERS):
        index.append(f"## {heading}")
        for page, (title, _) in group.items():
            index += f"### [{title}]({page}.md)", table(rows[page].values())
            body = [block for item in held[page].items() for block in blocks_of(*item)]
            files[f"{page}.md"] = [NOTICE, f"# {title}", "[All names](README.md)", *body]
    return {name: "\n\n".join(text) + "\n" for name, text in (files | {"README.md": index}).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing")
    check, wanted = parser.parse_args().check, pages()
    found = {path.name: path.read_text("utf-8") for path in FOLDER.glob("*.md")}
    stale = sorted(name for name in wanted | found if wanted.get(name) != found.get(name))
    if check and stale:
        sys.exit(f"Out of date in docs/reference: {', '.join(stale)}. Run tools/reference.py.")
    FOLDER.mkdir(exist_ok=True)
    for name in stale:
        if name in wanted:
            (FOLDER / name).write_text(wanted[name], "utf-8", newline="\n")
        else:
            (FOLDER / name).unlink()


if __name__ == "__main__":
    main()
