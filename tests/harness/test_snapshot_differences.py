"""What a failure says about a changed answer. The results are made up, and go through a snapshot's file."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wmsdiag.base.calls import Remark
from wmsdiag.harness import scenario, snapshot_files, snapshots
from wmsdiag.harness.results import StepResult
from wmsdiag.tools.registry import Outcome

(STEP,) = scenario.parse("steps: [{call: query_wms_entities, args: {entity_type: Box}}]", "one", "one").steps


def boxes(count):
    return [{"Code": f"C-{number}", "Weight": number, "Status": "Open"} for number in range(1, count + 1)]


def edited(rows, number, **cells):
    return [row | cells if place == number else row for place, row in enumerate(rows, 1)]


def played(result, codes=()):
    outcome = Outcome(result, "error" in result, 1_000, [Remark(code, "Mind this.") for code in codes])
    return [StepResult(STEP, outcome, [], 0, [], "passed")]


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    path = tmp_path_factory.mktemp("snapshots") / "one.json"

    def said(old, new, old_codes=(), new_codes=()):
        old, new = ({"items": each} if isinstance(each, list) else each for each in (old, new))
        path.write_text(snapshot_files.to_text(snapshots.take(played(old, old_codes), {})), encoding="utf-8")
        return snapshots.differences(snapshot_files.read(path), played(new, new_codes)).get(1, "").splitlines()

    return said


@pytest.mark.parametrize(
    ("cells", "change"),
    [
        ({"Weight": 2.5}, "Weight was 2 and is now 2.5"),
        ({"Weight": "2"}, 'Weight was 2 and is now "2"'),
        ({"Status": None}, 'Status was "Open" and is now null'),
        ({"Code": "c-2"}, 'Code was "C-2" and is now "c-2"'),
    ],
)
def test_a_changed_cell_is_named_with_its_row_and_both_values(said, cells, change):
    assert said(boxes(50), edited(boxes(50), 2, **cells)) == [f'~ items, row 2 (Code "C-2"): {change}']


def test_a_key_that_changes_in_every_row_does_not_pair_each_with_its_neighbour(said):
    lines = [{"file": "app.log", "line": number, "text": f"Entry {number}"} for number in range(1, 4)]
    found = said(lines, [row | {"line": row["line"] + 1} for row in lines])
    assert [each.partition(": ")[2] for each in found] == [f"line was {n} and is now {n + 1}" for n in range(1, 4)]


def test_a_duplicate_beyond_the_kept_rows_is_called_one(said):
    (line,) = said(boxes(50), edited(boxes(50), 26, **boxes(50)[24]))
    assert line.endswith("it is now a duplicate of another row")


def test_true_is_not_one(said):
    assert said({"value": 1}, {"value": True}) == ["~ value was 1 and is now true"]


def test_a_change_in_every_row_takes_a_few_lines(said):
    lines = said(boxes(50), [row | {"Weight": 0} for row in boxes(50)])
    assert (len(lines), lines[3]) == (8, "  and 17 more in items[].Weight")
    assert lines[7] == "  and 27 more in items, beyond the 20 kept rows"


def test_a_change_beyond_the_kept_rows_says_so_and_names_the_row_and_the_column(said):
    assert said(boxes(50), edited(boxes(50), 37, Weight=0)) == [
        '~ items, row 37 (Code "C-37") is beyond the 20 kept rows, so its old values are not known: '
        'Weight differs, and is now {"Weight":0}'
    ]


@pytest.mark.parametrize("count", [5, 50])
@pytest.mark.parametrize("keyed", [True, False])
def test_a_row_that_is_removed_or_added_leaves_the_later_ones_alone(said, count, keyed):
    rows = boxes(count) if keyed else [{"Weight": row["Weight"], "Status": "Open"} for row in boxes(count)]
    fewer = [rows[0], *rows[2:]]
    name = 'items, row 2 (Code "C-2")' if keyed else "items, row 2"
    length, removed = said(rows, fewer)
    assert length == f"~ items: the number of rows was {count} and is now {count - 1}"
    assert removed.startswith(f"- {name} was removed: {{")
    _, added = said(fewer, rows)
    assert added.startswith(f"+ {name} was added: {{")


def test_a_page_that_starts_one_row_late_has_lost_one_and_gained_one(said):
    lines = said(boxes(50), boxes(51)[1:])
    assert [line.partition(":")[0] for line in lines] == [
        '- items, row 1 (Code "C-1") was removed',
        '+ items, row 50 (Code "C-51") was added',
    ]


def test_a_row_that_is_lost_or_repeated_beyond_the_kept_rows_is_found(said):
    rows = boxes(50)
    assert said(rows, rows[:29] + rows[30:])[1:] == [
        "- items, row 30 was removed. It was beyond the 20 kept rows, so it cannot be shown"
    ]
    (repeated,) = said(rows, rows[:30] + rows[29:])[1:]
    assert '(Code "C-30") was added' in repeated


@pytest.mark.parametrize(
    ("order", "how"),
    [
        (range(49, -1, -1), "It is reversed"),
        ([1, 0, *range(2, 50)], 'Row 1 is now row 2 (Code "C-1"), and Code "C-2" has its place'),
        (
            [*range(48), 49, 48],
            'Row 49 is now row 50 (Code "C-49"), and Code "C-50" has its place. That is beyond the 20 kept rows',
        ),
    ],
)
def test_it_says_when_only_the_order_changed(said, order, how):
    assert said(boxes(50), [boxes(50)[place] for place in order]) == [f"~ items: only the order changed. {how}"]


def test_a_new_order_does_not_hide_a_changed_cell(said):
    assert said(boxes(3), edited(boxes(3), 1, Weight=0)[::-1]) == [
        '~ items, row 1 (Code "C-1"): Weight was 1 and is now 0',
        '~ items: the order changed too. Row 1 is now row 3 (Code "C-1")',
    ]


def test_cells_that_swap_rows_are_no_mere_order(said):
    swapped = edited(edited(boxes(50), 30, Weight=31), 31, Weight=30)
    assert ["Weight differs" in line for line in said(boxes(50), swapped)] == [True, True]


def test_a_change_among_rows_that_repeat_stays_in_its_place(said):
    rows = [{"Status": status} for status in ["Open", "Closed"] * 25]
    assert said(rows, edited(rows, 3, Status="Closed")) == ['~ items, row 3: Status was "Open" and is now "Closed"']


def test_a_nested_value_is_named_by_its_path(said):
    def parameter(value):
        return [{"Code": "LIMIT", "overrides": [{"WarehouseCode": "LYO1", "Value": value}]}]

    assert said(parameter("5"), parameter("6")) == [
        '~ items, row 1 (Code "LIMIT"): overrides, row 1 (WarehouseCode "LYO1"): Value was "5" and is now "6"'
    ]
    assert said({"holds": {"logs": {"files": 2}}}, {"holds": {"logs": {}}}) == ["- holds.logs.files is gone. It was 2"]


def test_long_texts_are_shown_where_they_differ(said):
    (line,) = said({"value": "a" * 900 + " old " + "z" * 900}, {"value": "a" * 900 + " new " + "z" * 900})
    assert ("a old z" in line, "a new z" in line, len(line) < 400) == (True, True, True)


def test_a_hint_is_held_to_its_presence_and_a_flag_may_not_appear(said):
    assert said({"hint": "Narrow it."}, {"hint": "Try a filter."}) == []
    assert said({"hint": "Narrow it."}, {"hint": None}) == ["~ hint was true and is now false"]
    assert said({"total": 3}, {"total": 3, "truncated": True}) == ["~ truncated was false and is now true"]


def test_warnings_are_held_to_their_codes_in_any_order(said):
    assert said([], [], ["rows_cut", "no_path"], ["no_path", "rows_cut"]) == []
    assert said([], [], ["rows_cut", "no_path"], ["no_path", "no_path", "zone_unknown"]) == [
        "~ the number of no_path warnings was 1 and is now 2",
        "- the warning rows_cut is gone",
        "+ the warning zone_unknown is new: Mind this.",
    ]


def test_an_error_is_held_to_its_text(said):
    def error(message):
        return {"error": {"code": "http_error", "message": message, "suggestions": []}}

    assert said(error("It is busy."), error("It is down.")) == [
        '~ error.message was "It is busy." and is now "It is down."'
    ]
    assert said([], error("It is down.")) == ["~ the step answered, and now fails with http_error: It is down."]
    assert said(error("It is down."), []) == ["~ the step now answers, and failed with http_error: It is down."]


@pytest.mark.parametrize("field", ["Code", "Status"])
def test_the_old_value_of_a_field_that_is_now_masked_is_not_shown(said, field):
    rows = [row | {field: f"Private-{place}"} for place, row in enumerate(boxes(3))]
    text = "\n".join(said(rows, [row | {field: f"masked-{place:012}"} for place, row in enumerate(rows)]))
    assert ("now hidden" in text, "Private" in text) == (True, False)


CELLS = st.sampled_from([None, 0, True, "a", "b", [], [1], {"Code": "a"}])
ROWS = st.dictionaries(st.sampled_from(["Code", "Status"]), CELLS) | CELLS


@given(st.lists(ROWS, max_size=6), st.lists(ROWS, max_size=6), st.sampled_from([0, 18, 25]))
def test_any_two_lists_differ_in_words_exactly_if_they_differ(said, old, new, shared):
    old, new = boxes(shared) + old, boxes(shared) + new
    assert said(old, old) == []
    lines = said(old, new)
    assert bool(lines) == (json.dumps(old, sort_keys=True) != json.dumps(new, sort_keys=True))
    assert "~ items differs" not in lines
