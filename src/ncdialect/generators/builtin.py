"""The built-in generators, offered through the same hook as any plugin's."""

from collections.abc import Callable

import pluggy

from ncdialect.generators.corpus import CorpusGenerator
from ncdialect.generators.permutation import PermutationGenerator
from ncdialect.generators.protocols import TextGenerator
from ncdialect.generators.word_list import WordListGenerator


@pluggy.HookimplMarker("ncdialect")
def ncdialect_generators() -> dict[str, Callable[..., TextGenerator]]:
    return {
        "corpus": CorpusGenerator,
        "permutation": PermutationGenerator,
        "word-list": WordListGenerator,
    }
