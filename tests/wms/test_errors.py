import json

import pytest

TRACE = "   at Some.Frame()\r\n" * 300
PAGE = "<html><head><title>Sign in &amp; go</title></head><body><h2>Session <b>expired</b></h2><p>…</p></body></html>"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"ClassName": "X", "StackTraceString": TRACE, "Message": "Deadlock victim"}, "Deadlock victim"),
        ({"Message": None, "InnerException": {"Message": "Deadlock victim"}}, "Deadlock victim"),
        ({"Message": "One or more errors occurred.", "InnerExceptions": [{"Message": "A"}, {"Message": "B"}]}, "A | B"),
        ({"Message": "Une ou plusieurs erreurs se sont produites.", "InnerException": {"Message": "Délai"}}, "Délai"),
        ({"Message": "See inner", "InnerException": {"Message": "Disk full"}}, "Disk full | See inner"),
        ({"Message": "An error has occurred.", "ExceptionMessage": "Pool exhausted"}, "Pool exhausted"),
        ({"message": "No resource", "messageDetail": "No controller"}, "No controller | No resource"),
        ({"Message": "The request is invalid.", "ModelState": {"query.Take": ["Too big"]}}, "query.Take: Too big"),
        ({"Message": "An error has occurred."}, "An error has occurred"),
        ({"title": "One or more validation errors occurred.", "errors": {"Take": ["Too big"]}}, "Take: Too big"),
        ({"title": "Conflict", "detail": "Row is locked"}, "Row is locked | Conflict"),
        ({"error": {"code": "", "message": "Nested"}}, "Nested"),
        (PAGE, "Sign in & go | Session expired"),
        ("plain\r\ntext", "plain text"),
        ("", "The server gave no reason"),
        ('{"Message": "Délai dépassé"}'.encode("cp1252"), "Délai dépassé"),
        ('{"Message": "Délai dépassé"}'.encode("utf-16"), "Délai dépassé"),
        ('{"Message": "Délai dépassé"}'.encode("utf-8-sig"), "Délai dépassé"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_leads_with_its_cause(tenant, acme, body, cause):
    tenant.answer("QueryScalar", 500, body)
    error = acme.error("count_wms_entities", entity_type="Alias")
    assert error["code"] == "http_error"
    assert error["message"].startswith(f"{cause} (HTTP 500")


def test_an_error_shows_the_request_and_the_start_of_the_body(tenant, acme):
    tenant.answer("QueryScalar", 500, body := json.dumps({"StackTraceString": TRACE, "Message": "Late"}))
    assert acme.error("count_wms_entities", entity_type="Alias")["http"] == {
        "status": 500,
        "method": "POST",
        "url": f"{tenant.url}/ApplicationService/api/QueryScalarExecute",
        "payload": {"Application": "EasyWMS", "QueryType": 0, "Expression": "Context.Alias.Count()"},
        "body": body[:1999] + "…",
    }


@pytest.mark.parametrize(
    "wording",
    [
        "'{}' ne contient pas de définition pour '{}'",
        "'{}' ne contient pas une définition pour '{}'",
        "error CS1061: '{}' does not contain a definition for '{}' and no accessible extension method",
        '"{}" no contiene una definición para "{}"',
        "'{}' no contiene una definición de '{}'",
    ],
)
@pytest.mark.parametrize(
    ("owner", "member", "meant"),
    [
        ("ApplicationReadingContext", "Container", "Containers"),
        ("Mecalux.Reading.Container", "Wieght", "Weight"),
        ("ContainerView", "status", "Status"),
    ],
)
def test_a_missing_member_gets_suggestions_in_every_language(tenant, acme, wording, owner, member, meant):
    tenant.answer("QueryScalar", 500, {"Message": wording.format(owner, member)})
    error = acme.error("call_query_api", expression="Context.Containers.Count()")
    assert (error["code"], error["suggestions"][0]) == ("compile_error", meant)


@pytest.mark.parametrize(
    ("path", "body", "tool", "arguments"),
    [
        ("QueryExecute", {"Data": []}, "query_wms_entities", {"entity_type": "Alias"}),
        ("QueryExecute", {"Table": {"Rows": [{"Values": {}}]}}, "query_wms_entities", {"entity_type": "Alias"}),
        ("QueryExecute", '{"Table": {"Rows": [{"Val', "query_wms_entities", {"entity_type": "Alias"}),
        ("QueryExecute", "[" * 100_000, "query_wms_entities", {"entity_type": "Alias"}),
        ("QueryExecute", {"Table": {"Rows": [{"Cells": [1]}]}}, "query_wms_entities", {"entity_type": "Alias"}),
        ("QueryExecute", PAGE, "query_wms_entities", {"entity_type": "Alias"}),
        ("QueryScalar", {"Count": 3}, "count_wms_entities", {"entity_type": "Alias"}),
        ("QueryScalar", "true", "count_wms_entities", {"entity_type": "Alias"}),
        ("GenericSearch", {"Hits": []}, "generic_search", {"query": "a"}),
        ("/AD/", {"entities": [{"Code": "A"}]}, "search_workflows", {}),
        ("/AD/", {"entities": [{"name": "Always the first page"}]}, "search_workflows", {}),
        ("Metadata/Entities", [], "get_entity_metadata", {}),
        ("Metadata/Entities", [{"Name": "A", "PluralName": "As"}], "get_entity_metadata", {}),
        ("oauth", PAGE, "get_entity_metadata", {}),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_reply_of_no_known_shape_is_an_error_that_shows_it(tenant, acme, path, body, tool, arguments):
    tenant.answer(path, 200, body)
    error = acme.error(tool, **arguments)
    assert error["code"] == "unexpected_response"
    assert error["http"]["body"][:50] == (body if isinstance(body, str) else json.dumps(body))[:50]


def test_an_error_shows_no_secret(tenant, acme):
    tenant.on("oauth", lambda connection: connection.reply(400, {"error": connection.seen.body.decode()}))
    error = acme.error("get_entity_metadata")
    assert "password=REDACTED&" in error["message"]
    assert error["http"]["payload"]["password"] == "REDACTED"


@pytest.mark.parametrize("reply", ['{"sessionToken": "%s"}', "<sessionToken>%s</sessionToken>", "%s"])
def test_a_token_in_an_unexpected_place_is_not_shown(tenant, acme, reply):
    tenant.answer("oauth", 200, reply % "abcdef0123456789")
    error = acme.error("get_entity_metadata")
    assert (error["http"]["body"], "abcdef" in error["message"]) == (reply % "REDACTED", False)
