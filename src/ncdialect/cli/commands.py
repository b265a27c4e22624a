"""What each command does."""

from argparse import Namespace
from pathlib import Path

import ncdialect as nd
from ncdialect._util.files import replacing
from ncdialect.cli import inputs, results
from ncdialect.cli.choices import encoding_of, generators_of, measure_with, pieces_of
from ncdialect.cli.console import Console
from ncdialect.cli.identify import identify as identify
from ncdialect.cli.outputs import check_apart, check_outputs, named_inputs
from ncdialect.io.tables.writing import delimiter_for
from ncdialect.measures.baselines.item_means import BASELINES
from ncdialect.measures.fitting import function_of, name_of

_DEMO_SIZE = 120, 100


def demo(arguments: Namespace, console: Console) -> None:
    check_outputs(results.paths_of(arguments), ())
    note = "This atlas is simulated: its sites, words and sound changes are made up."
    console.say(note)
    atlas = nd.simulate_atlas(*_DEMO_SIZE, seed=arguments.seed)
    inputs.describe(atlas, "Simulated", console)
    analysis = nd.analyse(atlas, **results.choices_of(arguments))
    results.deliver(analysis, arguments, console, "A simulated atlas", note)


def analyse(arguments: Namespace, console: Console) -> None:
    outputs = results.paths_of(arguments)
    if arguments.cache and not arguments.frames and inputs.are_recordings(arguments.forms):
        # Their frames are what is worth keeping.
        arguments.frames, arguments.cache = arguments.cache, None
    check_outputs(outputs, named_inputs(arguments), arguments.cache)
    choices = results.choices_of(arguments)
    # A misspelt name is found before a large file is read.
    function_of(arguments.measure)
    if arguments.compressor:
        nd.get_compressor(arguments.compressor)
    if nd.is_text_folder(arguments.forms):
        check_apart(filter(None, [*outputs, arguments.cache]), arguments.forms)
    data, sites = inputs.read(arguments, console)
    check_outputs((), data.sources, *outputs, arguments.cache)
    pieces = {"measure": arguments.measure, "compressor": arguments.compressor}
    analysis = nd.analyse(
        data,
        **(pieces if isinstance(data, nd.DistanceMatrix) else pieces_of(arguments, data)),
        sites=sites,
        reference=arguments.reference,
        keep_sparse=arguments.keep_sparse,
        **choices,
        formula=arguments.formula,
        cache=arguments.cache,
        workers=arguments.workers,
    )
    title = f"Dialect distances: {arguments.forms.resolve().name}"
    results.deliver(analysis, arguments, console, title)


def compare(arguments: Namespace, console: Console) -> None:
    outputs = [] if arguments.out is None else [_table_path(arguments.out)]
    in_folder = [path for path in outputs if path != arguments.out]
    check_outputs(in_folder, named_inputs(arguments), *{*outputs} - {*in_folder})
    compressors = list(map(nd.get_compressor, arguments.compressor or []))
    data, sites = inputs.read(arguments, console)
    if isinstance(data, nd.DistanceMatrix):
        raise nd.InputError(f"{arguments.forms} holds distances, and compare needs forms or texts.")
    check_outputs((), data.sources, *outputs)
    encodings = [encoding_of(arguments, name) for name in arguments.sound_encoding or [None]]
    baselines = arguments.baseline
    if chosen := encoding_of(arguments, None):
        names = [name for name in map(name_of, baselines or BASELINES) if name != "levenshtein"]
        baselines = [measure_with(name, chosen) for name in names]
    comparison = nd.compare(
        data,
        sites=sites,
        generators=generators_of(arguments.generator, arguments, data) or None,
        encodings=list(filter(None, encodings)) or None,
        compressors=compressors or None,
        formula=arguments.formula,
        baselines=baselines,
        replicates=arguments.replicates,
        seed=arguments.seed,
    )
    console.say(f"\n{comparison.to_text()}")
    if chosen:
        console.say("The first row counts all sounds; the others follow --keep and --hide.")
    records = comparison.to_records()
    for path in outputs:
        with replacing(in_folder):
            nd.write_table(path, list(records[0]), (list(record.values()) for record in records))
        console.say(f"\nWrote {path}")


def _table_path(out: Path) -> Path:
    if out.is_dir() or not out.suffix:
        return out / "comparison.tsv"
    delimiter_for(out)  # refuses a workbook
    return out
