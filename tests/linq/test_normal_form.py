import pytest

from wmsdiag.linq.normal_form import normalised, portable


def where(condition):
    return normalised(f"Context.T.Where({condition})").rows


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x => x.A == 1", "(row)  =>\n(row.@A==0x1)"),
        ("x => x.A && (x.B && x.C)", "y => (y.A && y.B) && (y.C)"),
        (r'x => x.A == "é\\"', r'x => x.A == @"é\"'),
        ('x => x.A == "é"', r'x => x.A == "\u00e9"'),
        ("x => x.A > 1.50m && x.B < 1e3", "x => x.A > 1.5M && x.B < 1000.0d"),
        ("x => x.A == new DateTime(2026, 3, 1, 0, 0, 0)", "x => x.A == new DateTime(639079200000000000)"),
        (
            'x => x.A == new Guid("3F2504E0-4F89-41D3-9A0C-0305E82C3301")',
            'x => x.A == new Guid("3f2504e0-4f89-41d3-9a0c-0305e82c3301")',
        ),
        ("x => Context.U.Any(y => y.A == x.A)", "y => Context.U.Any(x => x.A == y.A)"),
        ('x => (x.A != "what?.")', 'x => x.A != "what?."'),
        ('x => new[]{"A","B",}.Contains(x.A)', 'x => new[]{"A","B"}.Contains(x.A)'),
        ("x => x.A > 100L", "x => x.A > 100"),
        ("x => new { x.A }.A", "y => new { A = y.A }.A"),
    ],
)
def test_these_mean_the_same(one, other):
    assert where(one) == where(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x => x.A && (x.B || x.C)", "x => x.A && x.B || x.C"),
        ("x => x.A - (x.B - 1) > 0", "x => x.A - x.B - 1 > 0"),
        ("x => !(x.A == x.B)", "x => !x.A == x.B"),
        ('x => x.A == "a b"', 'x => x.A == "a  b"'),
        ('x => x.A == "x"', 'y => y.A == "y"'),
        ("x => x.x", "y => y.y"),
        ("x => x.A / 2 > 0", "x => x.A / 2m > 0"),
        ("x => x.A > 0.1", "x => x.A > 0.1f"),
        ("x => (1.50m).ToString() == x.A", "x => (1.5m).ToString() == x.A"),
        ("x => Context.U.Any(y => y.A > x.A)", "x => Context.U.Any(y => x.A > y.A)"),
        ("x => Context.U.Any(y => y.A)", "x => Context.U.Any(x => x.A)"),
        ("x => new { x }.x.A", "y => new { y }.x.A"),
        ("x => (x.A?.B).C", "x => x.A?.B.C"),
        ("x => (x.A?[0]).C", "x => x.A?[0].C"),
        ('x => new[]{"A","B",}.Contains(x.A)', 'x => new[]{"A",}.Contains(x.A)'),
        ("x => x.A * 100L > 0", "x => x.A * 100 > 0"),
        ("x => x.A", "x => y.A"),
        ("x => x.A == 'a'", "x => x.A == 'b'"),
    ],
)
def test_these_do_not(one, other):
    assert where(one) != where(other)


@pytest.mark.parametrize(
    ("refused", "translated"),
    [
        ("new DateTime(1, 1, 1, 0, 0, 1).AddTicks(5)", "new DateTime(10000005)"),
        ('Guid.Parse("3f2504e0-4f89-41d3-9a0c-0305e82c3301")', 'new Guid("3f2504e0-4f89-41d3-9a0c-0305e82c3301")'),
        (
            "new DateTimeOffset(new DateTime(1, 1, 2), TimeSpan.FromMinutes(-60))",
            "new DateTimeOffset(864000000000, new TimeSpan(0, -60, 0))",
        ),
    ],
)
def test_what_a_provider_may_refuse_vouches_for_its_portable_form_and_not_the_other_way(refused, translated):
    refused, translated = (where(f"x => x.A == {each}") for each in (refused, translated))
    assert portable(refused) == portable(translated) == translated != refused


@pytest.mark.parametrize(
    ("paging", "skip", "take"),
    [("", 0, None), (".Skip(2).Take(3)", 2, 3), (".Take(5).Skip(2)", 2, 3), (".Take(1).Skip(2).Skip(1)", 3, 0)],
)
def test_closing_skips_and_takes_become_one_window(paging, skip, take):
    assert normalised(f"Context.T{paging}") == (normalised("Context.T").rows, skip, take, False)
