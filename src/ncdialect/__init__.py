"""Measure how far apart dialects are by compression."""

# Sorted, each of these names would get an import statement of its own.
# isort: skip_file

import importlib as _importlib
import typing as _typing

from ncdialect._util.tables import Table as Table
from ncdialect._util.version import __version__ as __version__
from ncdialect.methods.aligned import AlignedGenerator as AlignedGenerator
from ncdialect.compressors import (
    Compressor as Compressor,
    CompressorLike as CompressorLike,
    ExplainsCosts as ExplainsCosts,
    Fittable as Fittable,
    FunctionCompressor as FunctionCompressor,
    KeepsPrefix as KeepsPrefix,
    PairSizes as PairSizes,
    PartCost as PartCost,
    PartSizes as PartSizes,
    PartSums as PartSums,
    SizesAllPairs as SizesAllPairs,
    SumsOverParts as SumsOverParts,
    as_compressor as as_compressor,
    get_compressor as get_compressor,
    list_compressors as list_compressors,
)
from ncdialect.data.atlas import Atlas as Atlas
from ncdialect.data.axioms import MetricCheck as MetricCheck
from ncdialect.data.geometry import Outline as Outline
from ncdialect.data.matrix import DistanceMatrix as DistanceMatrix
from ncdialect.data.saved import Saveable as Saveable, Saved as Saved
from ncdialect.data.site_map import SiteMap as SiteMap
from ncdialect.data.texts import Texts as Texts
from ncdialect.data.transcripts import (
    TRANSCRIPTION_MARKS as TRANSCRIPTION_MARKS,
    Transcripts as Transcripts,
)
from ncdialect.datasets import simulate_atlas as simulate_atlas
from ncdialect.engine import (
    Audit as Audit,
    DistanceEngine as DistanceEngine,
    DistanceRectangle as DistanceRectangle,
    FormulaLike as FormulaLike,
    Sizes as Sizes,
    audit as audit,
    ncd_from_sizes as ncd_from_sizes,
)
from ncdialect.errors import (
    CacheError as CacheError,
    CompressorError as CompressorError,
    InputError as InputError,
    LimitError as LimitError,
    MissingExtraError as MissingExtraError,
    NcdialectError as NcdialectError,
    NcdialectWarning as NcdialectWarning,
    UnknownNameError as UnknownNameError,
)
from ncdialect.generators import (
    Aligns as Aligns,
    CorpusGenerator as CorpusGenerator,
    Encoding as Encoding,
    FittableGenerator as FittableGenerator,
    ItemCounts as ItemCounts,
    PermutationGenerator as PermutationGenerator,
    RuleAgreement as RuleAgreement,
    Rules as Rules,
    TextGenerator as TextGenerator,
    WordListGenerator as WordListGenerator,
    get_encoding as get_encoding,
    read_rules as read_rules,
)
from ncdialect.io import (
    LAYOUTS as LAYOUTS,
    Reading as Reading,
    Tidying as Tidying,
    is_text_folder as is_text_folder,
    read_atlas as read_atlas,
    read_matrix as read_matrix,
    read_recordings as read_recordings,
    read_sites as read_sites,
    read_texts as read_texts,
    write_atlas as write_atlas,
    write_matrix as write_matrix,
    write_table as write_table,
)
from ncdialect.phonetics import Notation as Notation, segment as segment
from ncdialect.measures.compression import (
    Model as Model,
    distances as distances,
    fit as fit,
    load_model as load_model,
)
from ncdialect.methods.prose import (
    ProfileGenerator as ProfileGenerator,
    simulate_texts as simulate_texts,
)

# What the main job does not need loads on first use, to keep the import quick.
if _typing.TYPE_CHECKING:
    from ncdialect import plot as plot
    from ncdialect.analysis import (
        Analysis as Analysis,
        Borders as Borders,
        analyse as analyse,
        borders as borders,
        mixtures as mixtures,
    )
    from ncdialect.measures.baselines import (
        cosine_delta as cosine_delta,
        levenshtein as levenshtein,
        pmi_levenshtein as pmi_levenshtein,
        relative_identity as relative_identity,
        tokenised_levenshtein as tokenised_levenshtein,
        weighted_identity as weighted_identity,
    )
    from ncdialect.clustering import (
        CLUSTER_METHODS as CLUSTER_METHODS,
        CoMembership as CoMembership,
        Cut as Cut,
        CutScores as CutScores,
        Mixtures as Mixtures,
        QuartetTree as QuartetTree,
        Scaling as Scaling,
        Stability as Stability,
        Tree as Tree,
        assess_stability as assess_stability,
        cluster as cluster,
        consensus as consensus,
        cophenetic_correlation as cophenetic_correlation,
        neighbour_joining as neighbour_joining,
        noisy_clustering as noisy_clustering,
        quartet_tree as quartet_tree,
        scale as scale,
        score_cuts as score_cuts,
        silhouettes as silhouettes,
        suggest_groups as suggest_groups,
        to_nexus as to_nexus,
        typical_sites as typical_sites,
    )
    from ncdialect.evaluation import (
        Agreement as Agreement,
        AttributeEffect as AttributeEffect,
        Comparison as Comparison,
        DataCheck as DataCheck,
        GeographyScores as GeographyScores,
        LongTable as LongTable,
        MantelTest as MantelTest,
        SplitHalf as SplitHalf,
        Trial as Trial,
        attribute_effects as attribute_effects,
        bootstrap as bootstrap,
        bootstrap_matrices as bootstrap_matrices,
        check_data as check_data,
        compare as compare,
        cronbach_alpha as cronbach_alpha,
        expert_agreement as expert_agreement,
        geographic_correlation as geographic_correlation,
        geographic_distances as geographic_distances,
        geographic_residuals as geographic_residuals,
        item_distances as item_distances,
        local_incoherence as local_incoherence,
        mantel as mantel,
        pair_table as pair_table,
        score_geography as score_geography,
        split_half as split_half,
    )
    from ncdialect.explain import (
        GroupExplanation as GroupExplanation,
        ItemAlignment as ItemAlignment,
        PairExplanation as PairExplanation,
        explain_group as explain_group,
        explain_groups as explain_groups,
        explain_item as explain_item,
        explain_pair as explain_pair,
    )
    from ncdialect.measures.fitting import Measure as Measure, fit_measure as fit_measure
    from ncdialect.identify import (
        Identifier as Identifier,
        Misfit as Misfit,
        Origin as Origin,
        OriginCheck as OriginCheck,
    )
    from ncdialect.report import (
        write_figures as write_figures,
        write_report as write_report,
        write_tables as write_tables,
    )
else:
    _LATE = (
        "clustering",
        "measures.baselines",
        "measures.fitting",
        "identify",
        "evaluation",
        "explain",
        "analysis",
        "report",
    )

    def __getattr__(name):
        if name == "plot":
            return _importlib.import_module("ncdialect.plot")
        for package in _LATE if not name.startswith("_") or name == "__all__" else ():
            module = _importlib.import_module(f"ncdialect.{package}")
            globals().update({own: getattr(module, own) for own in module.__all__})
            if name in globals():
                return globals()[name]
        if name == "__all__":
            modules = type(_typing)
            return [n for n, v in globals().items() if n[0] != "_" and not isinstance(v, modules)]
        raise AttributeError(f"module 'ncdialect' has no attribute {name!r}")

    def __dir__():
        return sorted({*__getattr__("__all__"), *globals(), "plot"})
