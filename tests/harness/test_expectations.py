import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.tracing import stored_table
from wmsdiag.harness.behaviour import Behaviour
from wmsdiag.harness.expectations import Expect
from wmsdiag.harness.symptoms import symptom_of
from wmsdiag.tools.registry import Outcome

JOBS = [
    (1, "b", "Open", 10, "2026-08-24T10:00:00"),
    (2, "C", "Open", 9, "2026-08-24T10:00:00.5"),
    (3, "d", "Closed", 9, "2026-08-24T11:00:00"),
    (4, "d", "Open", None, "2026-08-25T08:00:00"),
]


@pytest.fixture
def judged(tenant, cli, write):
    """Records a query of four rows with this `expect`, and returns what was printed."""
    fields = "Id:Int32 Code:String Status:String Priority:Int32 At:DateTime"
    tenant.data.entities["Job"] = stored_table("Jobs", fields, JOBS)

    def judged(expect, status=0):
        write(
            "scenarios/one.yaml",
            f"steps:\n- call: query_wms_entities\n  args: {{entity_type: Job}}\n  expect: {expect}",
        )
        return cli("record", status=status).out

    return judged


@pytest.mark.parametrize(
    "expect",
    [
        "{result: {total: {gt: 3, le: 4}, table_name: {ne: Job}}}",
        "{result: {items: [{Priority: {ge: 10}}, {At: {gt: 2026-08-25}}]}}",
        "{result: {items: {ne: []}}}",
        "{items: {every: {Id: {lt: 5}}, none: {Status: Lost}, first: {Code: b}, unique: [Code, Status]}}",
        "{items: {sorted_by: [Code, Id]}}",
        "{items: {sorted_by: [Priority desc, At]}}",
        "{not_contains: [Blocked], max_chars: 1000, min_chars: 100}",
    ],
)
def test_what_is_true_of_the_result_passes(judged, expect):
    assert "1 passed" in judged(expect)


@pytest.mark.parametrize(
    ("expect", "complaints"),
    [
        ("{result: {total: {gt: 4}}}", ["result.total differs", '{"gt":4}']),
        ("{result: {total: {ne: 4}}}", ["result.total differs"]),
        ("{result: {table_name: {gt: 0}}}", ["result.table_name differs"]),
        ("{items: {every: {Status: Open}}}", ["1 of 4 items do not match `every`", 'item 3: {"Status":"Closed"}']),
        ("{items: {every: {Priority: {gt: 0}}}}", ['item 4: {"Priority":null}']),
        ("{items: {none: {Code: d}}}", ["2 of 4 items match `none`"]),
        ("{items: {none: {Statsu: Open}}}", ["No item has the field Statsu. Did you mean Status?"]),
        ("{items: {first: {Code: C}}}", ["The first item differs", '{"Code":"b"}']),
        ("{items: {sorted_by: Priority}}", ["out of order", 'item 1: {"Priority":10}, then item 2: {"Priority":9}']),
        ("{items: {sorted_by: [Code, Id desc]}}", ['item 3: {"Code":"d","Id":3}, then item 4']),
        ("{items: {unique: Code}}", ["The items have a duplicate", 'items 3 and 4: {"Code":"d"}']),
        ("{not_contains: Closed}", ["A text is in the result", '"Status":"Closed"']),
        ("{max_chars: 100}", ["The result is too large", "at most 100 characters"]),
    ],
)
def test_what_is_false_of_the_result_fails_and_shows_where(judged, expect, complaints):
    out = judged(expect, status=1)
    assert [each for each in complaints if each not in out] == [], out


@pytest.mark.parametrize(("key", "status"), [("every", 1), ("first", 1), ("none", 0)])
def test_an_empty_result_has_no_item_that_could_meet_every_or_first(judged, tenant, key, status):
    tenant.data.entities["Job"] = stored_table("Jobs", "Id:Int32", [])
    assert ("The result has no item" in judged(f"{{items: {{{key}: {{Id: 1}}}}}}", status)) == bool(status)


@pytest.mark.parametrize(
    ("key", "complaint"),
    [
        ("expect: {items: {none: {Id: {gte: 1}}}}", "There is no comparison 'gte'. Write `ge`."),
        ("expect: {result: {total: {gt: null}}}", "`gt` takes a number, a date or a text, not null."),
        ("expect: {items: {sorted: Id}}", "Did you mean sorted_by?"),
        ("expect: {items: {sorted_by: 'Id, Code'}}", "should be `Field` or `Field desc`"),
        ("symptom: {error: unknown_entty}", "Did you mean unknown_entity"),
    ],
)
def test_a_statement_that_could_never_hold_is_refused_with_its_line(cli, write, key, complaint):
    write("scenarios/one.yaml", f"steps:\n- call: list_ad_types\n  {key}")
    out = cli("run", status=2).out
    assert "one.yaml:3: " in out
    assert complaint in out


def test_a_masked_value_in_any_statement_is_masked_in_the_file(judged, tenant, write, stored, cli):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Status"]'))
    stated = "{items: {first: {Status: Open}, none: {Status: Vanished}, every: {Status: {ne: Mislaid}}}}"
    judged(f"{stated}\n  symptom: {{result: {{items: [{{Status: Closed}}, {{Status: Closed}}]}}}}")
    assert [word for word in ("Open", "Closed", "Vanished", "Mislaid") if word in stored()] == []
    assert "1 passed" in cli("run").out


cells = st.sampled_from([None, 1, 2, "a", ["a"], ["a", "b"]])
rows = st.fixed_dictionaries({"A": st.sampled_from([1, 2, None])}, optional={"B": cells})
results = st.fixed_dictionaries({"items": st.lists(rows, max_size=3)}, optional={"total": st.integers(0, 2)})
subsets = st.dictionaries(st.sampled_from("AB"), cells | st.just({"gt": 1}) | st.just({"ne": 1}), min_size=1)
statements = st.one_of(
    st.fixed_dictionaries({"result": st.fixed_dictionaries({"total": st.integers(0, 2)})}),
    st.fixed_dictionaries({"result": st.fixed_dictionaries({"items": st.lists(subsets, max_size=2)})}),
    st.fixed_dictionaries({"items": st.dictionaries(st.sampled_from(["every", "none", "first"]), subsets)}),
    st.fixed_dictionaries({"items": st.dictionaries(st.sampled_from(["sorted_by", "unique"]), st.just(["A"]))}),
    st.dictionaries(st.sampled_from(["contains", "not_contains"]), st.just(["a"])),
)


def behaviour_of(result):
    return Behaviour(Outcome(result, False, 1000), [], 0)


@settings(max_examples=400)
@given(statements, results, st.lists(results, min_size=8, max_size=8))
def test_a_derived_symptom_is_true_of_the_wrong_answer_and_of_no_right_one(statement, wrong, others):
    expect = Expect(**statement)
    assume(behaviour_of(wrong).unmet(expect))
    symptom = Expect(**symptom_of(behaviour_of(wrong), expect))
    assert behaviour_of(wrong).unmet(symptom) == []
    for other in map(behaviour_of, others):
        assert other.unmet(expect) or other.unmet(symptom)
