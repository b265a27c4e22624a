"""An atlas's sounds as an encoding shows them: only the vowels, say, or without stress."""

from ncdialect.data.atlas import Atlas
from ncdialect.errors import InputError
from ncdialect.generators.encodings import sounds_to_encode
from ncdialect.generators.protocols import Encoding
from ncdialect.phonetics.sounds import Sounds
from ncdialect.phonetics.symbols import STRESS_MARKS


def shown_sounds(atlas: Atlas, encoding: Encoding | None) -> Sounds:
    """Respell each segment as the encoding describes it, and drop those that it hides."""
    if encoding is None:
        return atlas.sounds

    def spelling(segment: str) -> str:
        tiers = encoding.describe(segment)
        if set(tiers) - {"segment"}:
            raise InputError(
                "The baselines compare whole segments, not their features. Use "
                "get_encoding(hide=...) or get_encoding(keep=...) with the encoding 'segment'."
            )
        return tiers.get("segment", "")

    stress_on_vowels = sounds_to_encode(atlas, encoding)
    # Stress stays where it was typed, unless it would be lost with a hidden consonant.
    loses_stress = any(s[0] in STRESS_MARKS and not spelling(s) for s in atlas.sounds.inventory)
    return (stress_on_vowels if loses_stress else atlas.sounds).respelled(spelling)


def own_symbols(encoding: Encoding | None) -> list[str]:
    """Return the symbols of the user's own table."""
    return [] if encoding is None else list(encoding.settings.get("table", {}).values())
