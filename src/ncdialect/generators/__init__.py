"""From an atlas to one text per site."""

from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import Encoding, TextGenerator
from ncdialect.generators.word_list import WordListGenerator

__all__ = ["Encoding", "TextGenerator", "WordListGenerator", "get_encoding"]
