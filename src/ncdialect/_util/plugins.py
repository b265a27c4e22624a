"""Finding the compressors and generators that installed packages offer."""

import importlib
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import attrs
import pluggy

from ncdialect.errors import CompressorError, UnknownNameError, unknown_name

GROUP = "ncdialect"
_BUILT_IN = "ncdialect.methods.builtin"
Factories = Mapping[str, Callable[..., Any]]


class Hooks:
    """The hooks that a plugin implements, one or both."""

    @pluggy.HookspecMarker(GROUP)
    def ncdialect_compressors(self) -> Factories | None:
        """Return `{name: factory}`. A factory takes settings as keywords; a class will do."""

    @pluggy.HookspecMarker(GROUP)
    def ncdialect_generators(self) -> Factories | None:
        """Return `{name: factory}` likewise."""


@attrs.frozen
class Plugins:
    """What the plugins offer, as `offers[kind][name][plugin]`, and why each broken one does not."""

    offers: dict[str, dict[str, dict[str, Callable[..., Any]]]]
    faults: list[str]

    def add(self, plugin: str, module: object) -> None:
        manager = pluggy.PluginManager(GROUP)
        manager.add_hookspecs(Hooks)
        manager.register(module)
        hooks = {kind: getattr(manager.hook, f"ncdialect_{kind}s") for kind in self.offers}
        given: dict[str, Any]
        given = {k: next(iter(hook()), None) for k, hook in hooks.items() if hook.get_hookimpls()}
        if not given:
            marker = f"pluggy.HookimplMarker({GROUP!r})"
            raise TypeError(f"it has no ncdialect_compressors marked with {marker}")
        for factories in given.values():
            if not isinstance(factories, Mapping) or not all(
                isinstance(name, str) and callable(factory) for name, factory in factories.items()
            ):
                raise TypeError(f"its hook must return {{name: class}}, not {factories!r}")
        for kind, factories in given.items():
            for name, factory in factories.items():
                self.offers[kind].setdefault(name, {})[plugin] = factory


@cache
def discover() -> Plugins:
    """Load the built-in plugins and those in the entry-point group.

    pluggy's own loader stops at the first broken plugin and drops duplicates silently, so each
    entry point is loaded and called apart.
    """
    plugins = Plugins({"compressor": {}, "generator": {}}, [])
    plugins.add(GROUP, importlib.import_module(_BUILT_IN))
    for point in entry_points(group=GROUP):
        plugin = f"{point.name} (package {point.dist.name if point.dist else point.module})"
        try:
            plugins.add(plugin, point.load())
        except (Exception, SystemExit) as error:
            plugins.faults.append(f"The plugin {plugin} is broken: {type(error).__name__}: {error}")
    return plugins


def rediscover() -> Plugins:
    """Look again, for a package that was installed since this program started."""
    importlib.invalidate_caches()
    discover.cache_clear()
    return discover()


def factory_of(kind: str, name: str) -> Callable[..., Any]:
    """Return what makes the "compressor" or "generator" of this name."""
    plugins = discover() if name in discover().offers[kind] else rediscover()
    if name not in plugins.offers[kind]:
        error = unknown_name(kind, name, sorted(plugins.offers[kind]))
        raise UnknownNameError(" ".join([str(error), *plugins.faults]))
    factory, *rivals = plugins.offers[kind][name].values()
    if rivals:
        raise CompressorError(
            f"The {kind} {name!r} is offered by {' and by '.join(plugins.offers[kind][name])}. "
            "Uninstall one, or import the class that you mean and pass an instance of it."
        )
    return factory
