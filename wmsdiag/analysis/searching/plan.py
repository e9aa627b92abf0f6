"""Decides which fields of which entities to search for a text, and in which order."""

from typing import NamedTuple

from wmsdiag.analysis.searching.text_sizes import TextSize, size_of, usual_length_in
from wmsdiag.analysis.tracing.likelihood import by_name_and_fields, made_from_templates
from wmsdiag.linq import build
from wmsdiag.linq.tables import IDENTIFIER, Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import LinkMap


class Scan(NamedTuple):
    """One query, which looks in some fields of every row of an entity."""

    entity: Entity
    fields: list[Field]
    size: TextSize


def plan_scans(link_map: LinkMap, query: str) -> list[Scan]:
    """Returns a scan of each entity's long texts and one of its other texts, the likeliest first.

    The two go apart so that the many rows which merely point to a code do not bury a message that quotes it.
    """
    usual_length = usual_length_in(link_map.tables.values())
    scans = []
    for entity in by_name_and_fields(link_map):
        sizes = {}
        for field in build.searched_fields(link_map.tables[entity], query):
            if IDENTIFIER.fullmatch(field.name):
                sizes[field] = size_of(entity.name, field, usual_length)
        if long := [field for field, size in sizes.items() if size is not TextSize.OTHER]:
            scans.append(Scan(entity, long, min(sizes.values())))
        if others := [field for field in sizes if field not in long]:
            scans.append(Scan(entity, others, TextSize.OTHER))
    lists_of_values = made_from_templates(link_map)

    def rank(scan: Scan) -> tuple[bool, TextSize]:
        return scan.entity in lists_of_values and scan.size > TextSize.DOCUMENT, scan.size

    return sorted(scans, key=rank)
