from functools import partial

import pytest

from tests.fixtures.tenants.parts import fail, table
from tests.simulator.tenant.database import Database
from tests.support.lives import DAY, ago, first, spread, work
from tests.support.made_up_checks import checked
from wmsdiag.analysis.checks.states.meanings import Meaning, meaning_of, says_no_failure

failed = partial(checked, "failed")
DONE = spread("Done", 12, 1, 20 * DAY)


def whats(found):
    return [(item["severity"], item["what"]) for item in found.result["items"]]


def with_errors(*rows, column="ErrorMessage", state="Status", name="Task"):
    return table(name, f"Id:Int32* {state} {column}", *((n, *row) for n, row in enumerate(rows, 1)))


@pytest.mark.parametrize(
    ("meaning", "names"),
    [
        (Meaning.FAILED, "Error,ERROR_ENVIO,SendFailed,SENDFAILED,Erróneo,Fallida,Échec,ÉCHOUÉ,En erreur,KO,TimedOut"),
        (Meaning.FAILED, "Completed with errors,Error no controlado,Error 0x80004005,10 errors,UnresolvedError"),
        (Meaning.FINAL, "NoError,NOERROR,Sin error,SinErrores,Sans erreur,Pas d'erreur,0 errors,Errors: 0,ErrorFree"),
        (Meaning.FINAL, "ErrorResolved,Terminée,FINALIZADO,ProcessingDone"),
        (Meaning.GIVEN_UP, "Cancelled,Annulé,Anulada"),
        (Meaning.WAITING, "PendingCancellation,Unprocessed,NO_PROCESADO,À traiter,ReadyToShip,NotShipped"),
        (Meaning.STAGE, "Allocated,Lancée,EMBALADO"),
        (Meaning.UNFAMILIAR, "Default,Fallback,Failover,Suspending,PartiallyShipped,Kora,20"),
    ],
)
def test_a_state_is_understood_in_any_spelling(meaning, names):
    assert {name: meaning_of(name) for name in names.split(",")} == dict.fromkeys(names.split(","), meaning)


@pytest.mark.parametrize("text", ["", " ", "-", "0", "000", "OK", "N/A", "None", "Aucune erreur", "Enviado con éxito"])
def test_a_placeholder_is_no_error(text):
    assert says_no_failure(text)


@pytest.mark.parametrize("text", ["-1", "4012", "No stock", "Not completed", "Stock insuffisant", "在庫なし", "E"])
def test_any_other_text_is_one(text):
    assert not says_no_failure(text)


@pytest.mark.parametrize("dump", [None, []], ids=["tenant", "dump"])
def test_each_failed_state_is_a_finding_that_says_how_recent_it_is(dump):
    tasks = work("Task", [("Error", 2), ("Error", 3 * DAY), ("SendFailed", 45 * DAY)], DONE)
    found = failed(tasks, dump=dump)
    assert whats(found) == [
        ("error", "2 rows have Status Error, 1 of them from the last day."),
        ("warning", "1 row has Status SendFailed, from more than 30 days ago."),
    ]
    assert found.result["items"][0]["examples"][0] == {"Code": "R-1", "Status": "Error", "CreatedAt": ago(2)}


def test_years_of_old_failures_do_not_hide_the_new_ones():
    found = failed(work("Task", spread("Error", 2, 1, 2), spread("Error", 60, 40 * DAY, 900 * DAY), DONE))
    assert whats(found) == [
        ("error", "2 rows have Status Error, all from the last day, besides older ones."),
        ("warning", "60 rows have Status Error from more than 30 days ago."),
    ]
    assert found.ids == {"Task.Status": first(62)}
    assert len({item["id"] for item in found.result["items"]}) == 2


@pytest.mark.parametrize(
    ("provider", "storage", "dump"), [("ef6", "", None), ("ef6", "", []), ("efcore", "text", None)]
)
def test_an_enumeration_that_is_sent_as_numbers_is_read_by_its_names(provider, storage, dump):
    tasks = work("Task", [("Faulted", 2)], DONE, state="Step:Kind")
    tasks.column("Step").members = ("Done", "Faulted")
    tasks.column("Step").storage = storage
    found = failed(tasks, database=Database(provider), dump=dump)
    assert whats(found) == [("error", "1 row has Step Faulted, from the last day.")]


def test_a_state_that_is_a_link_has_the_name_of_its_row():
    names = table("TaskStatus", "Id:Int32* Name", (1, "Done"), (2, "Error"), (3, "Open"))
    tasks = work("Task", [(2, 2)], spread(1, 9, 1, 90), state="TaskStatusId:Int32")
    assert failed(tasks, names).ids == {"Task.TaskStatusId": [1]}


def test_a_state_field_with_an_unknown_name_is_found_by_its_values():
    assert failed(work("Bardun", [("Fallido", 2)], DONE, state="Felgor")).ids == {"Bardun.Felgor": [1]}


@pytest.mark.parametrize("dump", [None, []], ids=["tenant", "dump"])
def test_an_error_text_counts_until_the_row_succeeds_and_no_row_is_reported_twice(dump):
    tasks = with_errors(
        ("Error", "No stock"),
        ("Pending", "Timeout"),
        ("Cancelled", "No stock"),
        ("Done", "Timeout"),
        ("Pending", "Sin error"),
        ("Pending", ""),
        ("Pending", None),
    )
    assert failed(tasks, dump=dump).ids == {"Task.Status": [1], "Task.ErrorMessage": [2, 3]}


def test_a_bare_code_has_failed_if_its_rows_have_errors_as_a_rule():
    rows = [(40, "No stock"), (40, "Timeout"), (35, "Timeout"), (35,), (35,), (30, "Timeout"), *[(30,)] * 5]
    assert failed(with_errors(*rows, state="Status:Int32")).ids == {"Task.ErrorMessage": [1, 2]}


def test_a_flag_decides_over_the_text_beside_it():
    rows = [(True, "Timeout", True), (False, "Timeout", True, True), (None,)]
    jobs = with_errors(*rows, state="HasError:Boolean", column="LastError StopOnError:Boolean FailSafe:Boolean")
    assert failed(jobs).ids == {"Task.HasError": [1]}


def test_a_failure_that_was_resolved_is_left_out():
    assert failed(with_errors(("Error", False), ("Error", True), column="IsResolved:Boolean")).ids == {
        "Task.Status": [1]
    }


def test_an_error_code_counts_unless_it_is_zero():
    jobs = with_errors(("Pending", -1, 0), ("Pending", 0, 2), column="ErrorCode:Int32 ErrorCount:Int32")
    assert failed(jobs).ids == {"Task.ErrorCode": [1]}


@pytest.mark.parametrize("successes", [3, 40])
def test_a_text_of_the_outcome_must_tell_of_a_failure(successes):
    texts = ["Échec de l'envoi 1", "ERROR 2", "0 errors", "0 errors", *(f"Sent {n}" for n in range(successes))]
    assert failed(table("Export", "Id:Int32* ResultMessage", *enumerate(texts, 1))).ids == {
        "Export.ResultMessage": [1, 2]
    }


def test_texts_that_are_too_varied_to_be_sorted_are_not_checked():
    found = failed(with_errors(*(("Pending", f"0 errors in {n} lines") for n in range(40))))
    assert (found.ids, list(found.not_checked)) == ({}, ["Task.ErrorMessage"])


def test_lists_of_errors_and_of_states_are_no_failures():
    found = failed(
        table("ErrorType", "Id:Int32* Status ErrorMessage", (1, "Error", "No stock")),
        table("MensajeError", "Id:Int32* TextoError", (1, "Sin stock"), (2, None)),
        table("Bardun", "Id:Int32* ErrorText CreatedAt:DateTime", (1, "No stock", ago(900)), (2, "Timeout", ago(5))),
        table("Felgor", "Id:Int32* Status", (1, "Open"), (2, "Done"), (3, "Error")),
        table("Step", "Id:Int32* PreviousStatus Status", (1, "Error", "Done")),
    )
    assert (found.ids, found.not_checked) == ({}, {})


@pytest.mark.parametrize(("today", "expected"), [(2, {}), (9, {"TaskHistory.Status": first(9)})])
def test_a_record_of_errors_is_reported_only_on_a_day_with_far_more(today, expected):
    history = work("TaskHistory", spread("Error", today, 1, 9), spread("Error", 30, 30, 29 * DAY), DONE)
    assert failed(history).ids == expected


@pytest.mark.parametrize(("entity", "oldest", "count"), [("Order", 19, 0), ("Order", 2, 1), ("Message", 19, 1)])
def test_a_refusal_is_a_failure_for_a_message_or_where_it_is_new(entity, oldest, count):
    assert len(failed(work(entity, spread("Rejected", 3, 1, oldest * DAY), DONE)).ids) == count


def test_a_text_that_cannot_be_grouped_is_named_and_the_state_still_counts():
    def prepare(served):
        fail(served, "Group0 = x.ErrorMessage", "The text, ntext, and image data types cannot be compared or sorted.")

    found = failed(with_errors(("Error", "No stock"), ("Done",)), prepare=prepare)
    assert (found.ids, list(found.not_checked)) == ({"Task.Status": [1]}, ["Task.ErrorMessage"])


def test_a_masked_state_in_a_dump_is_not_checked():
    found = failed(work("Task", [("Error", 2)], DONE), dump=[], mask=["Status"])
    assert (found.ids, found.not_checked["Task.Status"]) == ({}, "Its values are masked.")


@pytest.mark.parametrize(("usual", "ids"), [(None, {"Task.ErrorMessage": [1]}), ("OK", {})])
def test_masked_error_texts_count_unless_they_may_be_placeholders(usual, ids):
    found = failed(with_errors(("Pending", "Timeout"), *[("Pending", usual)] * 9), dump=[], mask=["ErrorMessage"])
    assert found.ids == ids
    assert ("Task.ErrorMessage" in found.not_checked) == (not ids)


def test_a_state_under_an_unknown_name_needs_no_date_and_may_be_null():
    values = ["Fallido", None, *["Hecho"] * 30]
    assert failed(table("Bardun", "Id:Int32* Felgor", *enumerate(values, 1))).ids == {"Bardun.Felgor": [1]}
