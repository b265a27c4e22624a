"""Finding the compressors and generators that installed packages offer."""

import importlib
from collections.abc import Callable, Mapping
from functools import cache, partial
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
class Offer:
    """One compressor or generator of one plugin."""

    plugin: str
    kind: str
    name: str
    factory: Callable[..., Any]


@attrs.frozen
class Plugins:
    """What the plugins offer, and why each broken one offers nothing."""

    offers: tuple[Offer, ...]
    faults: tuple[str, ...]

    def names(self, kind: str) -> list[str]:
        return sorted({offer.name for offer in self.offers if offer.kind == kind})


@cache
def discover() -> Plugins:
    """Load the built-in plugins and those in the entry-point group.

    pluggy's own loader stops at the first broken plugin and drops duplicates silently, so each
    entry point is loaded and called apart.
    """
    offers, faults = _offered(GROUP, partial(importlib.import_module, _BUILT_IN)), []
    for point in entry_points(group=GROUP):
        plugin = f"{point.name} (package {point.dist.name if point.dist else point.module})"
        try:
            offers += _offered(plugin, point.load)
        except (Exception, SystemExit) as error:
            faults.append(f"The plugin {plugin} is broken: {type(error).__name__}: {error}")
    return Plugins(tuple(offers), tuple(faults))


def rediscover() -> Plugins:
    """Look again, for a package that was installed since this program started."""
    importlib.invalidate_caches()
    discover.cache_clear()
    return discover()


def factory_of(kind: str, name: str) -> Callable[..., Any]:
    """Return what makes the "compressor" or "generator" of this name."""
    plugins = discover() if name in discover().names(kind) else rediscover()
    offers = [offer for offer in plugins.offers if (offer.kind, offer.name) == (kind, name)]
    if not offers:
        error = unknown_name(kind, name, plugins.names(kind))
        raise UnknownNameError(" ".join([str(error), *plugins.faults]))
    if len(offers) > 1:
        raise CompressorError(
            f"The {kind} {name!r} is offered by {' and by '.join(o.plugin for o in offers)}. "
            "Uninstall one, or import the class that you mean and pass an instance of it."
        )
    return offers[0].factory


def _offered(plugin: str, load: Callable[[], object]) -> list[Offer]:
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(Hooks)
    manager.register(load())
    every = {k: getattr(manager.hook, f"ncdialect_{k}s") for k in ("compressor", "generator")}
    hooks = {kind: hook for kind, hook in every.items() if hook.get_hookimpls()}
    if not hooks:
        raise TypeError(
            f"it has no ncdialect_compressors marked with pluggy.HookimplMarker({GROUP!r})"
        )
    offers = []
    for kind, hook in hooks.items():
        factories = next(iter(hook()), None)
        if not isinstance(factories, Mapping) or not all(
            isinstance(name, str) and callable(factory) for name, factory in factories.items()
        ):
            raise TypeError(f"its hook must return {{name: class}}, not {factories!r}")
        offers += [Offer(plugin, kind, name, factory) for name, factory in factories.items()]
    return offers
