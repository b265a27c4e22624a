"""Clean tables, in many scripts and traditions, are read exactly as typed. All are simulated."""

import random
import unicodedata
import warnings

import pytest
from typed_tables import ITEMS, SITES, long, text

import ncdialect as nd

TRADITIONS = {
    "IPA": ("p t k tʰ ʃ x ŋ ʔ n", "a i u ə ɛː"),
    "Georgian in Latin": ("k' t' ts' q' ch' k t m kh", "a e i o u"),
    "stress and ejectives": ("k' t' ˈk ˈm ˈt' m n", "a e i o u"),
    "Slavic": ("t' n' l' s' t n l š č", "a e o ъ ь ě"),
    "Arabic chat": ("T S D H t s d h 3 7 '", "a i u ī ā"),
    "Harvard-Kyoto": ("T D N t d n k S", "a A i I u"),
    "Americanist": ("č š ƛ ɬ k̓ qʷ γ ʔ x", "a ε i ə u·"),
    "Polynesian": ("' ‘ h k l m n", "a e i ā ō"),
    "question mark for a stop": ("p t k m n s ʔ l r", "a i u ə e o a i u ə e o ɛ?"),
    "Khoisan": ("ǃ ǀ ǁ ǂ !x g n", "a o u ã"),
    "tone numbers": ("p ts kʰ m ɕ", "a55 i21 u35 ɔ213"),
    "morphemes": ("p t k m n", "a- i. u= a i u"),
    "Cyrillic": ("к т с р х н д' т' ш", "а о е у і ә"),
    "Greek": ("κ τ ρ ν γ φ σ", "α ε ι ο ά"),
    "Armenian": ("կ տ ս ր ն", "ա ե ի ո"),
    "Georgian": ("კ ტ ს რ ნ", "ა ე ი ო"),
    "Arabic": ("ك ت س ر ن", "ا و ي"),
    "Hebrew": ("כ ת ס ר נ", "א ו י"),
    "Devanagari": ("क त स र न", "ा ि ु े"),
    "Thai": ("ก ต ส ร น", "า ิ ุ"),
    "Kana": ("か た さ ら な", "ー ん っ い"),
    "Hanzi": ("手 月 石 雨 火", "子 头 儿 仔"),
}


def survey(tradition, seed):
    """Each item has a word, and each site changes one of its sounds now and then."""
    rng = random.Random(seed)
    slots = [sounds.split() for sounds in TRADITIONS[tradition]] * 3
    words = {item: [rng.choice(slot) for slot in slots] for item in ITEMS}

    def form(item):
        changed = rng.randrange(2 * len(slots))
        sounds = (rng.choice(slots[n]) if n == changed else s for n, s in enumerate(words[item]))
        return unicodedata.normalize("NFC", "".join(sounds))

    return [["site", *ITEMS], *([site, *map(form, ITEMS)] for site in SITES)]


def assert_as_typed(save, rows):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*look like X-SAMPA")
        atlas = nd.read_atlas(save(text(long(rows))))
    assert [list(record.values()) for record in atlas.to_records()] == long(rows)[1:]


@pytest.mark.parametrize("tradition", TRADITIONS)
def test_one_tradition(save, tradition):
    for seed in range(8):
        assert_as_typed(save, survey(tradition, seed))


@pytest.mark.parametrize("tradition", TRADITIONS)
def test_beside_unrelated_sites_in_ipa(save, tradition):
    for seed in range(4):
        others = survey("stress and ejectives" if seed % 2 else "IPA", seed + 100)
        assert_as_typed(save, survey(tradition, seed)[:5] + others[5:])


@pytest.mark.parametrize(
    "forms",
    [
        ["nam²¹jɐn²¹/³⁵", "sɵy³⁵", "sɛk²/⁵tʰɐu²¹", "jyt˨/˧˥"],
        ["laki~laki", "laki", "mata~mata", "mata"],
        ["ʃe-", "tʃaːk-", "ŋo-", "kasa-"],
    ],
)
def test_tones_that_change_doubled_words_and_stems_stay_whole(tmp_path, forms):
    items = ["man", "water", "stone", "moon"]
    path = nd.write_table(tmp_path / "f.tsv", ["site", *items], [[s, *forms] for s in "ABC"])
    atlas = nd.read_atlas(path)
    assert [atlas.forms("A", item) for item in items] == [(form,) for form in forms]
