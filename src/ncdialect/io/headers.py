"""The names that columns go by."""

from collections.abc import Mapping, Sequence

from ncdialect._util.labels import REMARKS, clean_name

# Where a table has several names for one role, the earliest wins.
_NAMES = {
    "site": "site sitename doculect location locationname locality place placename village town "
    "variety dialect language languagename lect taxon taxa city siteid locationid languageid "
    "doculectid sites locations places varieties dialects languages",
    "item": "item itemname concept conceptname parameter gloss meaning word lemma question "
    "variable feature itemid conceptid parameterid wordid items concepts words",
    "form": "form ipa transcription pronunciation phonetic phoneticform ipaform ipatranscription "
    "xsampa sampa realisation realization variant response answer value counterpart word forms "
    "transcriptions pronunciations",
    "segments": "segments tokens",
    "derived": "derived",
    "lat": "lat latitude latdd latdeg latitudedeg decimallatitude y",
    "lon": "lon long lng longitude londd londeg longitudedeg decimallongitude x",
    "group": "group dialectgroup subgroup dialectarea dialect region cluster classification groups",
}
SYNONYMS = {role: tuple(names.split()) for role, names in _NAMES.items()}


def header_key(header: object) -> str:
    """Reduce a header to its letters and digits, without case or a note in brackets."""
    name = clean_name(header).casefold()
    if name.isalnum():
        return name
    return "".join(filter(str.isalnum, name.partition("(")[0])) or name


def describes_sites(header: str) -> bool:
    """Tell whether a wide table's column could be taken for something other than an item."""
    return header_key(header) in (*SYNONYMS["site"], *SYNONYMS["lat"], *SYNONYMS["group"], *REMARKS)


def find_roles(
    header: Sequence[str], named: Mapping[str, str], roles: Sequence[str] = tuple(SYNONYMS)
) -> dict[str, int]:
    """Return the column of each role that a header has. `named` overrides the usual names."""
    exact, keys = list(map(clean_name, header)), list(map(header_key, header))
    found: dict[str, int] = {}
    for role in sorted(roles, key=lambda role: role not in named):
        if role in named and clean_name(named[role]) in exact:
            found[role] = exact.index(clean_name(named[role]))
            continue
        wanted = [header_key(named[role])] if role in named else []
        # Both the forms and the site file have a site column, and only one may need naming.
        wanted += SYNONYMS[role] if role == "site" or role not in named else ()
        for key in wanted:
            if key in keys and keys.index(key) not in found.values():
                found[role] = keys.index(key)
                break
    return found
