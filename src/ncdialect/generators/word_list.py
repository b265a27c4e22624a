"""The plainest text: each site's words, one after another."""

import attrs

from ncdialect._util.arguments import whole_setting
from ncdialect.compressors.standard import LzmaCompressor
from ncdialect.data.atlas import Atlas
from ncdialect.data.texts import Texts
from ncdialect.generators.encodings import get_encoding
from ncdialect.generators.protocols import Encoding
from ncdialect.generators.words import MAX_BYTES, EncodedAtlas, SavedBySettings, check_size


@attrs.frozen
class WordListGenerator(SavedBySettings):
    """Writes each site's forms in order of the items' names, with a space after each.

    A cell's variants are all written, sorted, and as often as their frequencies require.
    Unless another compressor is named, the texts go to lzma, which measures them best.

    Attributes:
        encoding: Which symbols stand for a sound: a name, or the result of `get_encoding`.
        max_bytes: The limit on all texts together, or `None` for no limit.

    Example:
        >>> import ncdialect as nd
        >>> atlas = nd.Atlas.from_dict({"Srem": {"milk": "mleko", "bread": "lep"}})
        >>> nd.WordListGenerator("transcribed").generate(atlas)["Srem"]
        b'lep mleko '
    """

    encoding: Encoding = attrs.field(default=get_encoding(), converter=get_encoding)
    max_bytes: int | None = whole_setting(MAX_BYTES, 1, optional=True)

    plugin_name = "word-list"
    preferred_compressor = LzmaCompressor()

    def generate(self, atlas: Atlas) -> Texts:
        """Write each site's word list.

        Args:
            atlas: The forms.

        Returns:
            One text per site, with a part per item.

        Raises:
            LimitError: The texts would pass `max_bytes`.
        """
        words = EncodedAtlas.of(atlas, self.encoding)
        check_size(int(words.lengths.sum()), self.max_bytes, "Select fewer sites or items")
        return words.texts(words.in_sequence(words.pieces, words.word), "word list", {})
