"""Corpora, streamed in chunks that end between words."""

import gzip
import os
import tempfile
import weakref
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BufferedIOBase
from itertools import chain, islice
from pathlib import Path

import attrs

from ncdialect._util.files import PathLike, Source, as_path, digest_of
from ncdialect.errors import InputError

CorpusLike = PathLike | Iterable[str] | Iterable[PathLike]
_CHUNK_BYTES = 1 << 18
_CHUNK_TOKENS = 1 << 14


@contextmanager
def _opened(path: Path) -> Iterator[BufferedIOBase]:
    """Open a file, plain or gzip, and explain what goes wrong while it is read."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8, plain or gzip.") from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from error


def read_text(path: PathLike) -> tuple[str, Source]:
    """Read the whole of a UTF-8 file, plain or gzip."""
    path = as_path(path)
    with _opened(path) as file:
        return file.read().decode("utf-8-sig"), Source(path.resolve(), digest_of(path))


@attrs.frozen
class Corpus:
    """Running text that can be read many times: files, or a sequence of tokens."""

    paths: tuple[Path, ...] = ()
    tokens: list[str] | tuple[str, ...] = attrs.field(default=(), repr=False)
    spooled: bool = False

    def chunks(self) -> Iterator[str]:
        """Yield the text."""
        yield from _token_chunks(self.tokens)
        for path in self.paths:
            with _opened(path) as file:
                yield from _file_chunks(path, file)

    def sources(self) -> tuple[Source, ...]:
        """Return the user's files, with their digests."""
        return () if self.spooled else tuple(Source(p.resolve(), digest_of(p)) for p in self.paths)


def as_corpus(corpus: CorpusLike | Corpus) -> Corpus:
    """Take a path, a list of paths, or tokens. An iterator is drained to a temporary file."""
    if isinstance(corpus, Corpus):
        return corpus
    if isinstance(corpus, str | os.PathLike):
        return _of_files([corpus])
    if isinstance(corpus, list | tuple):
        return _of_files(corpus) if all(map(_names_a_file, corpus)) else Corpus(tokens=corpus)
    if not isinstance(corpus, Iterable) or isinstance(corpus, bytes | set | Mapping):
        raise InputError(
            f"A corpus is tokens in order, or text files; not a {type(corpus).__name__}. "
            "Counts of words go in frequencies=."
        )
    rest = iter(corpus)
    head = list(islice(rest, 1))
    if head and isinstance(head[0], os.PathLike):
        return _of_files(sorted(map(Path, chain(head, rest))))
    with tempfile.NamedTemporaryFile(prefix="ncdialect-", delete=False) as file:
        spooled = Corpus((Path(file.name),), spooled=True)
        weakref.finalize(spooled, spooled.paths[0].unlink, missing_ok=True)
        file.writelines(text.encode(errors="replace") for text in _token_chunks(chain(head, rest)))
    return spooled


def _of_files(paths: Iterable[PathLike]) -> Corpus:
    files = list(map(as_path, paths))
    for path in files:
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a long text)
            raise InputError(
                f"There is no corpus file {os.fspath(path)!r:.80}. "
                "If this is the text itself, pass its tokens: text.split()."
            )
    return Corpus(tuple(path.absolute() for path in files))


def _names_a_file(entry: object) -> bool:
    if isinstance(entry, str):
        return bool(Path(entry).suffix) and os.path.isfile(os.path.expanduser(entry))  # noqa: PTH111, PTH113
    return isinstance(entry, os.PathLike)


def _token_chunks(tokens: Iterable[object]) -> Iterator[str]:
    remaining = iter(tokens)
    while batch := list(islice(remaining, _CHUNK_TOKENS)):
        try:
            text = " ".join(batch)  # type: ignore[arg-type]
        except TypeError:
            stray = next(token for token in batch if not isinstance(token, str))
            raise InputError(f"A corpus's tokens must be strings, not {stray!r:.60}.") from None
        yield text + " "


def _file_chunks(path: Path, file: BufferedIOBase) -> Iterator[str]:
    tail = b""
    while block := file.read(_CHUNK_BYTES):
        end = max(map(block.rfind, b" \n\r\t")) + 1
        if not end and len(block) == _CHUNK_BYTES:
            raise InputError(f"{path} has no spaces between its words. Split it into words first.")
        chunk, tail = (tail + block[:end], block[end:]) if end else (b"", tail + block)
        yield chunk.decode()
    yield tail.decode()
