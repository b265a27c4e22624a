"""Join the rows that are one site's speakers."""

import attrs
import numpy as np

from ncdialect._util.labels import clean_name
from ncdialect.data.atlas import Atlas
from ncdialect.data.texts import Texts
from ncdialect.data.transcripts import Transcripts


def with_site_pooled(data: Atlas | Texts, site: str) -> Atlas | Texts:
    """Return the data with one row, named `site`, in place of the rows that come from it."""
    site, labels = clean_name(site), data.sites if isinstance(data, Atlas) else data.labels
    attributes = getattr(data, "attributes", {})
    rows = [row for row in labels if attributes.get(row, {}).get("site") == site]
    if site in labels or not rows:
        return data
    others = [label for label in labels if label not in rows]
    if not isinstance(data, Atlas):
        joined = {label: data[label] for label in others} | {
            site: b"\n".join(map(data.__getitem__, rows))
        }
        kept = {name: getattr(data, name) for name in ("sources", "attributes", "drop")}
        return attrs.evolve(Transcripts.of(joined), **kept)
    number = np.full(len(labels), len(others))
    number[data.site_index.positions(others)] = np.arange(len(others))
    names = {label: label for label in others} | {rows[0]: site}
    known = {
        kind: {names[row]: value for row, value in getattr(data, kind).items() if row in names}
        for kind in ("coordinates", "groups", "attributes")
    }
    variants = attrs.evolve(data.variants, site=number[data.variants.site])
    return attrs.evolve(data, sites=[*others, site], variants=variants, **known)  # type: ignore[arg-type]
