"""Makes up ERP messages in the shape of the published ones."""


def order(code, item="P-0007", extra=""):
    line = f"<Line><LneItemCode>{item}</LneItemCode><LneQuantity><LneQtyOrder>7</LneQtyOrder></LneQuantity></Line>"
    fields = f"<Operation>S</Operation>\n<Site>MAD1</Site>\n<SorCode>{code}</SorCode>\n{extra}<Lines>{line}</Lines>"
    return f"<ShippingOrder>\n{fields}\n</ShippingOrder>"


def change(code, status, extra=""):
    fields = f"<Site>MAD1</Site>\n<SorCode>{code}</SorCode>\n<Status>{status}</Status>\n{extra}"
    return f"<ShippingOrderStatusChange>\n{fields}</ShippingOrderStatusChange>"


def finalization(code):
    return f"<ShippingOrderFinalization>\n<SorCode>{code}</SorCode>\n</ShippingOrderFinalization>"


def document(*records, encoding="utf-8"):
    root = records[0].partition(">")[0].removeprefix("<") + "s"
    body = "\n".join(records)
    return f'<?xml version="1.0" encoding="{encoding}"?>\n<{root} xmlns="urn:wms-schema">\n{body}\n</{root}>'
