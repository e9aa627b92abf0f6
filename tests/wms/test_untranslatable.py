"""Errors of a LINQ provider that cannot turn an expression into SQL."""

import pytest


def unknown_method(signature):
    return (
        f"LINQ to Entities does not recognize the method '{signature}' method, "
        "and this method cannot be translated into a store expression."
    )


@pytest.mark.parametrize(
    ("message", "condition", "advice"),
    [
        (unknown_method("System.Guid Parse(System.String)"), "true", 'Guid.Parse. Use new Guid("…")'),
        (unknown_method("System.DateTime Parse(System.String)"), "true", "DateTime.Parse. Use a date written out"),
        (unknown_method("System.DateTime AddDays(Double)"), "true", "AddDays. Use a date written out"),
        (unknown_method("Boolean Equals(System.String, System.StringComparison)"), "true", "Use x.A.ToLower()"),
        (unknown_method("System.String PadLeft(Int32)"), 'x.Id.ToString() == ""', "PadLeft. Compare plain fields"),
        (unknown_method("Wms.Line Last[Line](System.Linq.IQueryable`1[Wms.Line])"), "true", "Last. Use OrderByDesc"),
        ("LINQ to Entities ne reconnaît pas la méthode « System.Guid Parse(System.String) »", "true", "Guid.Parse"),
        ("The specified type member 'Date' is not supported in LINQ to Entities.", "true", "Date. Use a range"),
        ("The specified type member 'IsFull' is not supported in LINQ to Entities.", "true", "IsFull, which is comp"),
        ("The method 'Skip' is only supported for sorted input in LINQ to Entities.", "true", "Use an OrderBy"),
        ("The method 'First' can only be used as a final query operation.", "true", "First. Use FirstOrDefault"),
        ("DbArithmeticExpression arguments must have a numeric common type.", "true", "arithmetic on dates"),
        ("System.DateTime AddHours(Double)", "true", "AddHours. Use a date written out"),
        ("The expression could not be translated.", "x.CreatedAt.Date == DateTime.Today", "Date. Use a range"),
        ("The expression could not be translated.", 'x.Code == "a.AddDays"', "a part of this expression"),
    ],
)
def test_what_a_provider_cannot_translate_is_named_with_a_form_that_works(tenant, acme, message, condition, advice):
    tenant.answer("/Query", 500, {"ExceptionMessage": message, "ExceptionType": "System.NotSupportedException"})
    expression = f"Context.Containers.Where(x => {condition})"
    for arguments in ({"expression": expression, "offset": 5}, {"expression": f"{expression}.Count()"}):
        said = acme.error("call_query_api", **arguments)["message"].partition("cannot translate ")[2]
        assert advice in said
        assert "search_logs" not in said


def test_another_failure_of_a_query_still_points_to_the_logs(tenant, acme):
    tenant.answer("/Query", 500, {"ExceptionMessage": "ORA-01013: user requested cancel (of current operation)"})
    assert "try search_logs" in acme.error("count_wms_entities", entity_type="Container")["message"]
