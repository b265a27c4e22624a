"""Finding the compressors that installed packages offer."""

import importlib
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib.metadata import entry_points

import attrs
import pluggy

from ncdialect.compressors.protocols import Compressor

GROUP = "ncdialect"
_BUILT_IN = ("ncdialect.compressors.builtin", "ncdialect.aligned.plugin")
Factories = Mapping[str, Callable[..., Compressor]]


class Hooks:
    """The hook that a plugin implements."""

    @pluggy.HookspecMarker(GROUP)
    def ncdialect_compressors(self) -> Factories | None:
        """Return `{name: factory}`. A factory takes settings as keywords; a class will do."""


@attrs.frozen
class Plugins:
    """What each plugin offers, and why each broken one offers nothing."""

    offers: Mapping[str, Factories]
    faults: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return sorted({name for factories in self.offers.values() for name in factories})


@cache
def discover() -> Plugins:
    """Load the built-in plugins and those in the entry-point group.

    pluggy's own loader stops at the first broken plugin and drops duplicates silently, so each
    entry point is loaded and called apart.
    """
    own = [_offered(partial(importlib.import_module, module)) for module in _BUILT_IN]
    offers: dict[str, Factories] = {GROUP: {k: v for some in own for k, v in some.items()}}
    faults = []
    for point in entry_points(group=GROUP):
        plugin = f"{point.name} (package {point.dist.name if point.dist else point.module})"
        try:
            offers[plugin] = _offered(point.load)
        except (Exception, SystemExit) as error:
            faults.append(f"The plugin {plugin} is broken: {type(error).__name__}: {error}")
    return Plugins(offers, tuple(faults))


def rediscover() -> Plugins:
    """Look again, for a package that was installed since this program started."""
    importlib.invalidate_caches()
    discover.cache_clear()
    return discover()


def _offered(load: Callable[[], object]) -> Factories:
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(Hooks)
    manager.register(load())
    hook = manager.hook.ncdialect_compressors
    if not hook.get_hookimpls():
        raise TypeError(
            f"it has no ncdialect_compressors marked with pluggy.HookimplMarker({GROUP!r})"
        )
    factories = next(iter(hook()), None)
    if not isinstance(factories, Mapping) or not all(
        isinstance(name, str) and callable(factory) for name, factory in factories.items()
    ):
        raise TypeError(f"its hook must return {{name: class}}, not {factories!r}")
    return factories
