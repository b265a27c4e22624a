"""The names that columns go by."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from ncdialect._util.labels import REMARKS, clean_name

# The roles that at most one column has. Where a table has several names for one, the first wins.
_ROLE_NAMES = {
    "site": "site sitename doculect location locationname locality place placename village town "
    "wohnort hometown woonplaats "
    "ort ortsname plaats localité localite lieu localidad località localita lugar localidade "
    "miejscowość obec lokalita sted paikka paikkakunta pitäjä köy dorf dorp paese pueblo село "
    "деревня пункт 地点 方言点 variety dialect dialekt dialecte dialecto dialetto language "
    "languagename lect taxon taxa city siteid locationid languageid doculectid community point "
    "sites locations places villages varieties dialects languages",
    "item": "item itemname concept conceptname parameter gloss meaning begriff konzept bedeutung "
    "concepto concetto conceito glosa значение 词目 word lemma prompt question wort woord mot "
    "palabra parola palavra wyraz słowo slovo ord sana kelime stichwort lexeme слово дума frage "
    "variable feature itemid conceptid parameterid wordid items concepts words glosses meanings",
    "form": "form ipa transcription pronunciation phonetic phoneticform ipaform ipatranscription "
    "xsampa sampa transkription transcriptie transcripción trascrizione transcrição lautschrift "
    "lautung aussprache uttale uttal wymowa pronuncia pronunciación 读音 音标 uitspraak "
    "prononciation транскрипция forme forma форма realisation realization response answer beleg "
    "antwort réponse respuesta risposta variant value counterpart word forms wort woord mot "
    "palabra parola слово transcriptions pronunciations",
    "segments": "segments tokens",
    "derived": "derived",
    "lat": "lat latitude latdd latdeg latitudedeg decimallatitude latitud latitudine breitengrad "
    "breite breedtegraad szerokość 纬度 緯度 широта y",
    "lon": "lon long lng longitude londd londeg longitudedeg decimallongitude longitud "
    "longitudine längengrad länge lengtegraad długość 经度 経度 долгота x",
    "group": "group dialectgroup subgroup dialectarea dialect region cluster classification groups",
}
SYNONYMS = {role: tuple(names.split()) for role, names in _ROLE_NAMES.items()}

SEX = "sex gender geschlecht geslacht sexe sexo sesso płeć kjønn cinsiyet пол 性别 性別"

# What else a column may be about. A header of several words goes by the first kind that has one.
_TOPIC_NAMES = {
    "remark": f"{' '.join(REMARKS)} remark comment note bemerkung bemerkungen anmerkung "
    "anmerkungen kommentar opmerking opmerkingen remarque remarques commentaire notas "
    "observaciones osservazioni uwagi poznámka примечание примечания 备注 備考",
    "of forms": "cog cogid cogids cognate cognates cognacy cognateset cogset loan loanword "
    "borrowed borrowing alignment morphemes orthography spelling rank order variantnumber page "
    "pos partofspeech wordclass wortart category semanticfield domain concepticon "
    "concepticongloss translation duration confidence",
    "trait": f"{SEX} age born birth birthyear yob dob birthplace generation agegroup cohort "
    "education occupation profession residence alter geburtsjahr jahrgang geboren beruf leeftijd "
    "geboortejaar âge naissance edad nacimiento età wiek ikä alder idade yaş возраст 年龄 年齢",
    "period": "year period date timestamp zeitstempel horodateur decade era epoch wave survey "
    "time recorded jahr datum jaar année annee año fecha anno data ano rok год дата 年份",
    "code": "code status recorder initials iso iso639 iso6393 iso639p3code isocode glottocode "
    "glottolog url link website doi source reference file filename audio recording tape "
    "fieldworker interviewer transcriber collector investigator explorator explorateur enquêteur "
    "raccoglitore quelle easting northing utm altitude elevation population postcode zip plz "
    "coordinates 调查人 记音人",
    "count": "count counts frequency freq n occurrences ntokens tokencount weight share "
    "proportion percent percentage pct % anzahl häufigkeit aantal frequentie fréquence effectif "
    "frecuencia frequenza liczba počet antal responses speakers informants respondents частота",
    "speaker": "speaker informant participant respondent consultant subject interviewee talker "
    "spk sprecher sprecherin gewährsperson spreker zegsman locuteur informateur témoin hablante "
    "informante parlante informatore falante информант 发音人",
    "place": "district county province state country municipality parish canton commune "
    "department prefecture township area valley island family branch kreis landkreis bezirk "
    "gemeinde bundesland provincie gemeente département provincia municipio comune район область",
    "number": "# № id no nr num number index idx row rownumber unnamed0 nummer numéro номер",
    "name": "name label naam nom nombre nome название",
    "gloss": "english eng german deutsch french français spanish español portuguese italian "
    "russian русский dutch nederlands chinese mandarin indonesian swahili hindi arabic turkish "
    "japanese latin swadesh italiano português polski česky magyar suomi svenska norsk dansk "
    "türkçe engels englisch anglais inglés 英文 普通话 汉语",
}
_TOPICS = {name: topic for topic, names in _TOPIC_NAMES.items() for name in names.split()}
_TOPICS = {
    **{name: role for role in ("form", "group", "lon", "lat", "item") for name in SYNONYMS[role]},
    **dict.fromkeys(SYNONYMS["site"], "site"),
    **_TOPICS,
}
_LABEL_ENDING = re.compile(r"(?<=...)(?:id|name|code|no|nr|number|\d+)$")

OF_SITES, OF_ITEMS = ("site", "name", "speaker"), ("item", "gloss")
"""The topics of a column that may name the rows of a wide table."""

# Headers that no word list asks for. All others, such as "year" and "name", may well be items.
_NEVER_ITEMS = (
    "iso iso639 iso6393 iso639p3code isocode glottocode glottolog url doi informant informante "
    "fieldworker interviewer transcriber explorator gewährsperson speaker speakerid informantid "
    "yob dob participant respondent consultant interviewee sprecher spreker zegsman locuteur "
    "hablante generation cohort period decade recorder initials explorateur enquêteur birthyear "
    "remarks comments notes bemerkungen anmerkungen opmerkingen remarques notas observaciones "
    "wordclass wortart occupation profession education gender birthplace agegroup cogid cogids "
    "cognacy cognate pos partofspeech concepticon 备注 備考 调查人 记音人"
)
NEVER_ITEMS = frozenset(_NEVER_ITEMS.split())


@lru_cache(4096, typed=True)
def header_key(header: object) -> str:
    """Reduce a header to its letters and digits, without case or a note in brackets."""
    name = clean_name(header).casefold()
    if name.isalnum():
        return name
    return "".join(filter(str.isalnum, name.partition("(")[0])) or name


@lru_cache(4096)
def topic_of(header: str) -> str:
    """Return what a header is about: a role, a kind of description, or nothing that is known.

    >>> [topic_of(h) for h in ("Speaker ID", "year of birth", "Survey point", "hand")]
    ['speaker', 'trait', 'site', '']
    """
    key = header_key(header)
    if topic := _TOPICS.get(key) or _TOPICS.get(_LABEL_ENDING.sub("", key)):
        return topic
    words = re.findall(r"[^\W\d_]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold())
    topics = {_TOPICS.get(word) for word in words}
    topic = next((topic for topic in (*_TOPIC_NAMES, "item") if topic in topics), "")
    return "site" if topic == "period" and _TOPICS.get(words[-1]) == "site" else topic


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
