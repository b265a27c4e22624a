"""An example plugin: a small LZ77 compressor in plain Python."""

from dataclasses import asdict, dataclass

import pluggy


@dataclass(frozen=True)
class Lz77:
    """Writes each byte as it is, or a stretch as a copy of an earlier one."""

    shortest_copy: int = 4

    name = "lz77"
    holds_gil = True  # Plain Python gains nothing from threads.

    @property
    def settings(self):
        return asdict(self)

    def compressed_size(self, data):
        last_seen, bits, at = {}, 0, 0
        while at < len(data):
            source = last_seen.get(data[at : at + self.shortest_copy])
            length = 1
            if source is None:
                bits += 1 + 8  # A flag and the byte.
            else:
                while at + length < len(data) and data[source + length] == data[at + length]:
                    length += 1
                # A flag, the source, and the length in Elias's gamma code.
                bits += 1 + at.bit_length() + 2 * length.bit_length() - 1
            for start in range(at, at + length):
                last_seen[data[start : start + self.shortest_copy]] = start
            at += length
        return bits / 8


@pluggy.HookimplMarker("ncdialect")
def ncdialect_compressors():
    return {"lz77": Lz77}
