"""The tests for speech that is like no known site's.

Speech is foreign only if it fails twice. It must be stranger than nearly every known site is to the
others, which holds false alarms down on any data. And it must have lost most of the likeness that
related speech has, which spares a far but true dialect.
"""

from collections.abc import Iterator, Sequence
from typing import cast

import attrs
import numpy as np

from ncdialect._util.arrays import Bools, Floats, owners
from ncdialect.data.atlas import Atlas
from ncdialect.data.dataset import Dataset
from ncdialect.data.transcripts import Transcripts
from ncdialect.identify.known import Known
from ncdialect.phonetics.symbols import base_letters

FEWEST_ITEMS = 3
"""Fewer words cannot be mixed up, and so are never called foreign."""

RARE = 0.02
"""The share of the trials that may be as strange as foreign speech."""

# By luck, k unrelated words keep up to about this part of the usual likeness, divided by √k.
BY_LUCK = 0.8
# An unrelated text keeps up to this part, through its letters and its shortest words.
_OF_TEXTS = 0.6
# Where the usual text has under this share of its words in another, there is no one language.
_ONE_LANGUAGE = 0.25
# Cyrillic passes this share of unknown letters even where its lookalikes were read as Latin.
_NEW_LETTERS = 0.25


def mixed_up(atlas: Atlas, items: Sequence[str]) -> Iterator[Atlas]:
    """Yield the word lists twice, each time with every word under another of its site's items."""
    atlas = atlas.select(items=sorted(set(items).intersection(atlas.items)))
    rows = atlas.variants
    for thirds in 1, 2:
        moved = np.zeros(atlas.present.shape, np.intp)
        for site, own in enumerate(map(np.flatnonzero, atlas.present)):
            moved[site, own] = np.roll(own, len(own) * thirds // 3)
        yield attrs.evolve(atlas, variants=attrs.evolve(rows, item=moved[rows.site, rows.item]))


def in_other_script(new: Atlas, known: Dataset) -> Bools:
    """Tell which word lists have many letters that no known form has.

    Their words' lengths alone bring them nearer than when they are mixed up.
    """
    if not (isinstance(known, Atlas) and known.nouns.has_sounds):
        return np.zeros(len(new.sites), bool)
    letters, sounds = set("".join(known.sounds.inventory)), new.sounds
    votes = np.array([base_letters(s)[0] not in letters for s in sounds.inventory]) - _NEW_LETTERS
    of_form = np.bincount(owners(sounds.lengths), votes[sounds.codes], len(sounds))
    return np.asarray(
        np.bincount(new.variants.site, of_form[new.variants.form], len(new.sites)) > 0
    )


def are_unfamiliar(likeness: Floats, trials: Floats) -> Bools:
    """Tell which texts are far less like the known ones than those are like each other."""
    return likeness < min(_OF_TEXTS * float(np.median(trials)), float(np.quantile(trials, RARE)))


def lack_known_words(new: Transcripts, known: Known, length: int | None) -> Bools:
    """Tell which texts have far fewer of a known text's words than other texts of their length."""
    (rows, starts), texts = known.starts(length), cast(Transcripts, known.data)
    usual = _known_words(starts, texts) * (known.party[rows, None] != known.party)
    return are_unfamiliar(_known_words(new, texts).max(axis=1), usual.max(axis=1))


def _known_words(new: Transcripts, known: Transcripts) -> Floats:
    """Return the share of each new text's words that each known text has, as new × known."""
    old = known.words
    words = new.words if new.words.unit == old.unit else new.in_units(old.unit)
    columns = np.array([old.vocabulary.numbers.get(word, -1) for word in words.vocabulary.words])
    has = (old.counts[:, columns[columns >= 0]] > 0).astype(float)
    return np.asarray((words.counts[:, columns >= 0] @ has.T).toarray() / words.lengths[:, None])


def foreign_texts(texts: Dataset) -> list[str]:
    """Name the texts of a collection that are in another language than the rest.

    A text's likeness is the share of its words that the others have, on average. So a few foreign
    texts cannot vouch for each other, but a second language with many texts is not foreign.
    """
    if not isinstance(texts, Transcripts) or len(texts) < 3:
        return []
    counts = texts.words.counts
    others = np.bincount(counts.indices, minlength=counts.shape[1]) - 1
    likeness = counts @ others / texts.words.lengths / (len(texts) - 1)
    if (usual := np.median(likeness)) < _ONE_LANGUAGE:
        return []
    return [texts.labels[row] for row in np.flatnonzero(likeness < _OF_TEXTS * usual)]
