"""Reads the results of compare_profiles, and finds the rows of a tenant to change."""


def changes(result):
    return [(each["change"], each["name"], each["path"], each["before"], each["after"]) for each in result["items"]]


def rows(tenant, entity):
    return tenant.data.entities[entity].rows


def row(tenant, entity, **wanted):
    return next(each for each in rows(tenant, entity) if wanted.items() <= each.items())
