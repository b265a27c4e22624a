"""How a generator, a compressor or a store of texts gets into a model's file and back."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable


class Saved(NamedTuple):
    """A piece of a model, as data alone.

    Attributes:
        name: The name under which a plugin offers the piece.
        values: What its `restore` needs, each a NumPy array or something that JSON can hold.
    """

    name: str
    values: Mapping[str, Any]


@runtime_checkable
class Saveable(Protocol):
    """A generator or compressor that `Model.save` can write.

    `load_model` looks the name up among the installed plugins, and passes the values to the
    class method `restore(values)` of the class that is offered. A compressor needs neither method
    if `get_compressor(name, **settings)` rebuilds it. A generator whose texts have a store of
    their own gives that store a `saved` too, and has a class method `restore_store(values)`.
    """

    def saved(self) -> Saved:
        """Return the piece's name and values."""
