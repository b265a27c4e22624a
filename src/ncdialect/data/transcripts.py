"""Running speech or prose: one text for each site."""

import re
from functools import cached_property

import attrs
import numpy as np

from ncdialect._util.arrays import Ints
from ncdialect.data.atlas import checked_atlas
from ncdialect.data.dataset import Dataset, Nouns
from ncdialect.data.texts import PLAIN_PART, AnyTexts, Texts, are_named
from ncdialect.data.word_stream import STRETCHES, WordStream, unit_of, without_case_or_punctuation
from ncdialect.errors import InputError, listed, unknown_name

TRANSCRIPTION_MARKS = (
    # A label starts with no small letter, as "ja:" is a long vowel: A: or *CHI: or Åse 2:
    r"^[ \t]*\*?(?:(?![a-zß-öø-ÿɐ-ʯα-ωа-џ])[^\W\d]\w*|interviewer|speaker)(?: ?\d+)?(?::(?=\s)|：)"
    r"|^[ \t]*\*?[A-Z]{1,4}\d*:|（[^（）\n]*）|【[^【】\n]*】"
    r"|\[[^][\n]*\]|<[^<>\n]*>|\{[^{}\n]*\}"  # [laughs] <overlap> {cough}
    r"|\(\([^()\n]*\)\)|(?<!\w)\([^()\n]*\)(?!\w)"  # ((nods)) (0.5) (.) (unclear)
    r"|\b\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?\b"  # 01:23
)
"""A pattern for `read_texts(drop=…)`: speaker labels, remarks in brackets, pauses and times."""

_SAMPLE_BYTES = 1000
_SAMPLED_TEXTS = 50
_FEWEST_LETTERS = 10
_NOT_UTF8 = "Running texts must be UTF-8. Name a compressor for bytes."
_CONTROL = re.compile("[\0-\x08\x0e-\x19\x1b-\x1f]")


@attrs.frozen(eq=False, repr=False, slots=False)
class Transcripts(Texts):
    """Running texts: a mapping from each site to its UTF-8 bytes, which also knows their words.

    Attributes:
        drop: The pattern whose matches were left out when the texts were read.

    Example:
        >>> import ncdialect as nd
        >>> texts = nd.Transcripts.of({"Oslo": "Jeg vet ikke, jeg.", "Voss": "Eg veit ikkje det."})
        >>> texts.rates("jeg")
        {'Oslo': 500.0, 'Voss': 0.0}
    """

    drop: str | None = attrs.field(default=None, kw_only=True)

    @classmethod
    def of(cls, texts: AnyTexts) -> "Transcripts":
        """Take any plain texts as running texts.

        Args:
            texts: A text for each site, as `str` or UTF-8 bytes.

        Returns:
            The same texts.

        Raises:
            InputError: They are no mapping of texts, or are a generator's.
        """
        if isinstance(texts, Transcripts):
            return texts
        plain = Texts.of(texts)
        if not _is_plain(plain):
            raise InputError("These texts come from a generator, and are no running texts.")
        return cls(**attrs.asdict(plain, recurse=False))

    @cached_property
    def words(self) -> WordStream:
        """The texts' words, without case or punctuation."""
        return self.in_units(unit_of(self._sample))

    @property
    def nouns(self) -> Nouns:
        return attrs.evolve(super().nouns, drawn="stretches")

    @property
    def n_units(self) -> int:
        return STRETCHES

    def in_units(self, unit: int) -> WordStream:
        """Split the texts into words.

        Args:
            unit: How many characters stand in for a word, or 0 to split at spaces.

        Returns:
            The words of all texts.

        Raises:
            InputError: A text has no words, or is not UTF-8.
        """
        try:
            words = WordStream.of([self.text(row) for row in range(len(self))], unit)
        except UnicodeError:
            raise InputError(_NOT_UTF8) from None
        if empty := [self.labels[row] for row in np.flatnonzero(words.lengths == 0).tolist()]:
            raise InputError(f"The text of {listed(empty)} is empty of words. Leave it out.")
        return words

    def rates(self, word: str) -> dict[str, float]:
        """Say how often each site uses a word, as `plot.value_map` takes it.

        Args:
            word: A word in any case. In a script without spaces, any run of characters.

        Returns:
            Each site's uses per thousand words, or per thousand characters.

        Raises:
            UnknownNameError: No text has the word.
        """
        words, wanted = self.words, "".join(without_case_or_punctuation(str(word)).split())
        if words.unit:
            tidy = ("".join(without_case_or_punctuation(t.decode()).split()) for t in self.values())
            counts = np.array([text.count(wanted) * bool(wanted) for text in tidy])
        else:
            counts = words.counts_of([wanted])[:, 0]
        if not counts.any():
            raise unknown_name("word", word, words.commonest(5000))
        return dict(zip(self.labels, (1000 * counts / words.lengths).tolist(), strict=True))

    def without(self, drop: str | None) -> "Transcripts":
        """Leave out what is no speech.

        Args:
            drop: A regular expression, in which `^` is the start of any line.

        Returns:
            The texts with a space in place of each match.

        Raises:
            InputError: `drop` is no regular expression.
        """
        if not drop or drop == self.drop:
            return self
        try:
            marks = re.compile(drop, re.MULTILINE)
            rest = {site: marks.sub(" ", text.decode()) for site, text in self.items()}
        except UnicodeError:
            raise InputError(_NOT_UTF8) from None
        except (re.error, TypeError) as error:
            raise InputError(f"{drop!r} is no regular expression: {error}.") from None
        return attrs.evolve(self._rewritten(rest), drop=drop)

    def drawn(self, times: Ints) -> "Transcripts":
        """Resample the texts, as the bootstrap does.

        Args:
            times: How often each of twenty equal stretches of each text is written.

        Returns:
            Texts of those stretches' words.
        """
        words = self.words.drawn(times)
        sample = attrs.evolve(self, store=words, rows=np.arange(len(self)))
        vars(sample)["words"] = words  # which spares splitting them again
        return sample

    def halves(self, random: "np.random.Generator") -> list[Ints]:
        # The same stretches of all, so that retellings of a story are compared on one part of it.
        half = np.tile(random.permutation(STRETCHES) % 2, (len(self), 1))
        return [half, 1 - half]

    def _draws(self, replicates: int, random: "np.random.Generator", halves: bool) -> list[Ints]:
        """Draw the stretches of each text, in the order of the texts' names."""
        half = np.tile(np.arange(STRETCHES) % 2, (len(self), 1))
        shares, rank = np.full(STRETCHES, 1 / STRETCHES), np.argsort(np.argsort(self.labels))
        if halves:
            return [random.permuted(half, axis=1)[rank] for _ in range(replicates)]
        return [random.multinomial(STRETCHES, shares, len(self))[rank] for _ in range(replicates)]

    def __repr__(self) -> str:
        return f"<Transcripts: {len(self)} texts: {listed(self.labels, 3)}>"

    @cached_property
    def _sample(self) -> str:
        rows = np.argsort(self.labels)[:: max(1, len(self) // _SAMPLED_TEXTS)].tolist()
        return "\n".join(self.text(row)[:_SAMPLE_BYTES].decode(errors="replace") for row in rows)


def as_language(data: object) -> Dataset:
    """Return an atlas as it is, and any plain texts as running texts."""
    return Transcripts.of(data) if are_named(data) else checked_atlas(data)


def as_dataset(data: object) -> Dataset:
    """Return an atlas as it is, running texts as `Transcripts`, and other texts as `Texts`."""
    if not are_named(data):
        return checked_atlas(data)
    if not _is_plain(plain := Texts.of(data)):
        return plain
    if _is_prose((running := Transcripts.of(plain))._sample, len(plain)):
        return running
    return Texts(**{field.name: getattr(plain, field.name) for field in attrs.fields(Texts)})


def _is_prose(sample: str, n_texts: int) -> bool:
    """Tell language from genomes, numbers or a code, by a sample of the texts."""
    if _CONTROL.search(sample) or sample.count("\ufffd") > n_texts + len(sample) / 100:
        return False
    # A long run of ASCII letters is a sequence or a code: no script without spaces is ASCII.
    if sample.isascii() and unit_of(sample) > 0:
        return False
    # Times and numbers beside the words, as in subtitles, say nothing either way.
    letters, tokens = list(filter(str.isalpha, sample)), sample.split()
    words = [token for token in tokens if any(map(str.isalpha, token))]
    is_wordy = 10 * len(words) > len(tokens) and 2 * len(letters) > sum(map(len, words))
    return is_wordy and len(set(letters)) >= _FEWEST_LETTERS


def _is_plain(texts: Texts) -> bool:
    return texts.parts == (PLAIN_PART,) and not texts.settings
