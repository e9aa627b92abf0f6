"""What masking needs to know of an expression: its literals, and where its columns come from."""

import pytest

from wmsdiag.linq import strings
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.origins import UNNAMED, origins
from wmsdiag.linq.syntax import CSharpSyntaxError

GUID = "3f2504e0-4f89-41d3-9a0c-0305e82c3301"


def where(condition):
    return f"Context.T.Where(x => {condition}).Skip(2).Take(3)"


def test_a_string_comes_with_the_members_of_its_own_condition():
    found = strings.compared(where('x.Name.Contains("a") && (x.Site?.City == @"b\\" || "c" == "\\u00e9")'))
    assert found == [("a", {"Name"}), ("b\\", {"Site", "City"}), ("c", set()), ("é", set())]


def test_replacing_strings_keeps_the_spelling_of_all_else():
    expression = ' Context.T .Where(x=>x.A=="a"\n|| x.B == @"b" || x.C == "É".ToLower())\n'
    changed = strings.replaced(expression, {"a": 'q"', "b": "b", "É": "Z"}.get)
    assert changed == ' Context.T .Where(x=>x.A=="q\\""\n|| x.B == @"b" || x.C == "z")\n'


@pytest.mark.parametrize("text", ['$"Ana"', '"""Ana"""', '"Ana"u8'])
def test_text_that_cannot_be_replaced_is_an_error_and_not_passed_over(text):
    with pytest.raises(CSharpSyntaxError):
        strings.replaced(where(f"x.Name == {text}"), str.upper)


@pytest.mark.parametrize(
    ("source", "kind", "value"),
    [
        ("0x10", Kind.INTEGER, "16"),
        ("-12.50m", Kind.DECIMAL, "-12.50"),
        ("1e3", Kind.DOUBLE, "1000"),
        ("0.1f", Kind.SINGLE, "0.1"),
        ("new DateTime(1990, 5, 17)", Kind.DATE, "1990-05-17T00:00:00"),
        ("new DateTime(10000005)", Kind.DATE, "0001-01-01T00:00:01.0000005"),
        ("new DateTime(1990, 13, 1)", Kind.DATE, None),
        ("new DateTimeOffset(864000000000, new TimeSpan(0, -90, 0))", Kind.MOMENT, "0001-01-02T00:00:00-01:30"),
        ("new DateTimeOffset(new DateTime(1990, 5, 17), TimeSpan.Zero)", Kind.MOMENT, "1990-05-17T00:00:00+00:00"),
        (f'new Guid("{GUID.upper()}")', Kind.GUID, GUID),
    ],
)
def test_a_constant_has_the_value_that_a_row_would_show(source, kind, value):
    assert strings.constants(where(f"x.A >= {source} && x.B")) == [(source, kind, value, {"A"})]


@pytest.mark.parametrize(
    ("condition", "sources"),
    [
        ("new[] { 7, 8 }.Contains(x.A)", ["7", "8"]),
        ("new[] { 7 }.Any(n => n == x.A)", ["7"]),
        ("x.A.CompareTo(7) > 0", ["7"]),
        ("(long?)x.A - 7 < 8", ["7", "8"]),
        ("x.A.AddDays(1) > new DateTime(7)", ["new DateTime(7)"]),
        ("x.Rows.Sum(r => r.A == 7 ? 1 : 0)", ["7"]),
        ('x.A.Length > 1 && x.A.Substring(0, 2) == "a" && string.Compare(x.A, "a") > 0', []),
    ],
)
def test_counts_and_positions_are_not_compared_with_a_field(condition, sources):
    found = strings.constants(where(condition))
    assert [each.source for each in found if "A" in each.members] == sources == [each.source for each in found]


def test_each_occurrence_of_a_constant_is_replaced_on_its_own():
    def change(constant):
        return "-1" if "Salary" in constant.members else constant.source

    assert strings.constants_replaced(where("x.Salary==3 && x.N == 3"), change) == where("x.Salary==-1 && x.N == 3")


def test_a_field_is_followed_through_every_name_that_it_is_given():
    found = origins(
        "Context.T.Where(x => x.Phone != null).Select(x => new { Who = x.Email, x.Code })"
        ".GroupBy(p => p.Who).Select(g => new { K = g.Key, N = g.Count(), Last = g.Max(p => p.Code) })"
    )
    assert found == {
        "Who": {"Email"},
        "Code": {"Code"},
        "Key": {"Who", "Email"},
        "K": {"Key", "Who", "Email"},
        "N": set(),
        "Last": {"Code"},
        UNNAMED: set(),
    }


@pytest.mark.parametrize(
    ("rest", "name", "members"),
    [
        (".OrderBy(x => x.Email).First(x => x.Salary > 1)", UNNAMED, set()),
        ('.Select(x => x.Email + "!").Distinct()', UNNAMED, {"Email"}),
        (".Max(x => x.Salary)", UNNAMED, {"Salary"}),
        (".Select(x => x.Salary).Count()", UNNAMED, set()),
        (".Select(x => x.Email).Select(e => new { E = e.ToUpper() })", "E", {"Email"}),
        (".Select(x => new { x.Email }).Select(p => p.ToString())", UNNAMED, {"Email"}),
        (".Select(x => string.Concat(new { x.Email }))", UNNAMED, {"Email"}),
        (".Select(x => x.Code).Concat(Context.U.Select(u => u.Email))", UNNAMED, {"Code", "Email"}),
        (".Join(Context.U.Select(u => u.Email), x => x.Id, e => e, (x, e) => e)", UNNAMED, {"Email"}),
        (".SelectMany(x => x.Phones, (x, p) => new { P = p })", "P", {"Phones"}),
        (".GroupBy(x => x.Email, x => x.Salary, (k, all) => new { k, S = all.Sum() })", "k", {"Email"}),
        (".GroupBy(x => x.Email, x => x.Salary, (k, all) => new { k, S = all.Sum() })", "S", {"Salary"}),
    ],
)
def test_a_value_comes_from_the_members_that_reach_it(rest, name, members):
    assert origins(f"Context.T{rest}")[name] == members
