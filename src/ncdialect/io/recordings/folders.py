"""Find the recordings in a folder: SITE/ITEM.wav, or SITE/SPEAKER/ITEM.wav."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ncdialect._util.labels import folded_name
from ncdialect.errors import InputError, listed, warn
from ncdialect.io.texts import decoded_name, visible_paths

_READ = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".aif", ".aiff")
_NOT_READ = (".m4a", ".aac", ".wma", ".amr", ".webm", ".mp4", ".3gp")
_LAYOUT = "Recordings lie as SITE/ITEM.wav, or as SITE/SPEAKER/ITEM.wav."
_WRITTEN = (".txt", ".tsv", ".csv", ".xlsx")
_LABEL_BYTES = 200  # A smaller text is the label of a word, as aligners want one.


class Recording(NamedTuple):
    """One speaker's word. `speaker` is empty for a file that lies in the site's own folder."""

    site: str
    speaker: str
    item: str
    path: Path


def holds_recordings(folder: Path) -> bool:
    """Tell recordings from texts or word lists that have their sound files beside them."""
    files = list(_files(folder))
    sounds = [file for file in files if file.suffix.lower() in _READ + _NOT_READ]
    written = [file for file in files if file.suffix.lower() in _WRITTEN and file.is_file()]
    places = {file.relative_to(folder).parts[0] for file in sounds}
    # A folder of tables or texts may keep all its sound files in one folder of their own.
    if len(places) == 1 and sum(file.parent == folder for file in written) > 1:
        return False
    return len(sounds) > 2 * sum(file.stat().st_size > _LABEL_BYTES for file in written)


def find_recordings(folder: Path) -> list[Recording]:
    """List a folder's recordings in order of name. `Hand.wav` and `hand.mp3` are one item."""
    sounds = [file for file in _files(folder) if file.suffix.lower() in _READ + _NOT_READ]
    found, strays = [], []
    for file in sounds:
        *folders, _ = (decoded_name(file, part) for part in file.relative_to(folder).parts)
        if len(folders) in (1, 2):
            site, speaker = (*folders, "")[:2]
            found.append(Recording(site, speaker, decoded_name(file, file.stem), file))
        else:
            strays.append(str(file.relative_to(folder)))
    if not found:
        raise InputError(f"{folder} has no folder of a site with recordings in it. {_LAYOUT}")
    spellings: dict[str, str] = {}
    for name, _ in Counter(sorted(own.item for own in found)).most_common():
        spellings.setdefault(folded_name(name), name)
    recordings: dict[tuple[str, ...], Recording] = {}
    # A file that can be read comes first, so the original of a converted one does no harm.
    for own in sorted(found, key=lambda own: own.path.suffix.lower() in _NOT_READ):
        own = own._replace(item=spellings[folded_name(own.item)])
        first = recordings.setdefault(own[:3], own)
        if first.path.suffix.lower() in _NOT_READ:
            raise InputError(f"{own.path} cannot be decoded. Convert it to WAV, FLAC or MP3.")
        if first is not own and own.path.suffix.lower() in _READ:
            raise InputError(
                f"{first.path} and {own.path} are both {own.item!r}. Keep one, or give each "
                "speaker a folder."
            )
    _check_shared(folder, list(recordings.values()))
    if strays:
        warn(f"{_LAYOUT} Not read in {folder}: {listed(strays)}.")
    used = {own.path.relative_to(folder).parts[0] for own in found}
    if empty := [p.name for p in visible_paths(folder) if p.is_dir() and p.name not in used]:
        warn(f"{folder}: left out {listed(empty)}, for which it has no recordings.")
    return sorted(recordings.values())


def _check_shared(folder: Path, recordings: list[Recording]) -> None:
    """A word is compared only under one name, so a name that no one else has may be a slip."""
    speakers = Counter(own.item for own in recordings)
    lone = [str(own.path.relative_to(folder)) for own in recordings if speakers[own.item] == 1]
    if len(lone) == len(recordings):
        raise InputError(
            f"{folder}: no two speakers have a file of the same name, so no word can be compared. "
            f"It has {listed(lone, 3)}. {_LAYOUT}"
        )
    if lone:
        warn(f"{folder}: no one else has a recording named like {listed(lone)}.")


def _files(folder: Path, depth: int = 4) -> Iterator[Path]:
    """Yield the visible files, to one level below the deepest that is read."""
    for path in visible_paths(folder):
        if not path.is_dir():
            yield path
        elif depth > 1:
            yield from _files(path, depth - 1)
