"""Makes the master data: sites, customers, products and locations."""

from datetime import datetime
from decimal import Decimal
from itertools import product

from wmsdiag.demo.model import StoredTable
from wmsdiag.demo.seed import LOCATION
from wmsdiag.demo.seed.tables import guid, number, pick, table

PRODUCTS = tuple(f"P-{n:04}" for n in range(1, 41))
LOCATIONS = tuple(f"A-{aisle:02}-{level:02}" for aisle in range(1, 13) for level in range(1, 6))
OPERATORS = ("operator03", "operator07", "operator12", "supervisor01", "erp.interface")
CUSTOMERS = (
    ("CU-001", "Épicerie du Vieux Port SARL", "12 quai des Démonstrations", "Marseille", "FR"),
    ("CU-002", "Distribuciones Peñalara SL", "Calle del Ejemplo 8", "Logroño", "ES"),
    ("CU-003", "Süßwaren Großhandel Nord GmbH", "Musterstraße 41", "Lübeck", "DE"),
    ("CU-004", "Harbour & Hill Grocers Ltd", "7 Sample Wharf", "Bristol", "GB"),
    ("CU-005", "Mercearia São Exemplo Lda", "Rua da Amostra 150", "Évora", "PT"),
    ("CU-006", "L'Entrepôt Gourmand SAS", None, "Orléans", "FR"),
)
_GOODS = (
    *("Café molido", "Crème de marrons", "Jalapeños", "Green tea", "Müsli"),
    *("Basmati rice", "Pâté de campagne", "Azúcar de caña", "Sea salt", "Turrón"),
)
_LOCKS = (
    (LOCATION, "Damaged rack beam, awaiting inspection", datetime(2026, 8, 23, 16, 42, 10)),
    ("A-12-05", "Reserved for a cycle count", datetime(2026, 8, 20, 7, 5)),
)
LOCKED = tuple(code for code, _, _ in _LOCKS)


def seed_masters() -> dict[str, StoredTable]:
    return _parties() | _products() | _storage()


def _parties() -> dict[str, StoredTable]:
    warehouses = [
        ("MAD1", "Demo Madrid", "Polígono del Ejemplo, nave 4", True),
        ("LYO1", "Demo Lyon", "3 allée de l'Échantillon", False),
    ]
    return {
        **table("Warehouse", "Warehouses", "Code Name Address? IsActive:Boolean", warehouses),
        **table("Customer", "Customers", "Code Name Address? City Country", CUSTOMERS),
    }


def _products() -> dict[str, StoredTable]:
    products = []
    aliases = []
    for code, (goods, grams) in zip(PRODUCTS, product(_GOODS, (125, 250, 500, 1000)), strict=True):
        shelf_life = pick(f"life {code}", (None, 90, 180, 365, 730))
        is_active = code != PRODUCTS[-1]
        products.append((code, f"{goods} {grams} g", Decimal(grams).scaleb(-3), shelf_life, is_active))
        aliases.append((_barcode(code), "EAN13", guid("Product", code), code))
    columns = "Code Description UnitWeight:Decimal ShelfLifeDays:Int32? IsActive:Boolean"
    return {
        **table("Product", "Products", columns, products),
        **table("Alias", "Alias", "Code Type ProductId:Guid ProductCode", aliases),
    }


def _barcode(product: str) -> str:
    if product == "P-0018":
        # It was pasted from the row above in a spreadsheet, which dropped the zeros.
        return _barcode("P-0017").lstrip("0")
    return f"{number(f'barcode {product}', 10**11):013}"


def _storage() -> dict[str, StoredTable]:
    types = [
        ("EUR", "Euro pallet 1200 x 800", Decimal("1500.00")),
        ("HALF", "Demi-palette 800 x 600", Decimal("500.00")),
        ("TOTE", "Plastic tote", None),
    ]
    locks = {code: (True, reason, since) for code, reason, since in _LOCKS}
    locations = []
    for code in LOCATIONS:
        _, aisle, level = code.split("-")
        lock = locks.get(code, (False, None, None))
        locations.append((code, "MAD1", int(aisle), int(level), *lock))
    columns = "Code WarehouseCode Aisle:Int32 Level:Int32 IsLocked:Boolean LockReason? LockedAt:DateTime?"
    return {
        **table("ContainerType", "ContainerTypes", "Code Description MaxWeight:Decimal?", types),
        **table("Location", "Locations", columns, locations),
    }
