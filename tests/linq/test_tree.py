import random

import pytest

from tests.support import random_queries
from wmsdiag.linq import syntax, tree


def test_a_tree_prints_as_it_was_written():
    dice = random.Random(1)
    odd = 'Context . T\n.Where( (Row @x)=>x.A?.B is null/* é */&& new [ ] {0x1_F,} [0] == @"a""  b" , n: \' \')'
    for source in [odd, *(random_queries.query(dice) for _ in range(100))]:
        assert str(syntax.parse(source)) == source


def test_a_transform_changes_only_what_it_replaces_and_leaves_the_old_tree():
    root = syntax.parse("f.G( a+1 ,(a) )")
    changed = root.transform(lambda node: tree.verbatim("b.C") if str(node) == "a" else node)
    assert (str(changed), str(root)) == ("f.G( b.C+1 ,(b.C) )", "f.G( a+1 ,(a) )")


def test_single_spacing_leaves_text_alone():
    assert str(syntax.parse('a\n  +\ufeff"b  c"').single_spaced()) == 'a + "b  c"'


def test_a_chain_deeper_than_the_stack_is_parsed_walked_transformed_and_printed():
    source = "Context.T" + ".Skip(1)" * 2000
    root = syntax.parse(source)
    changed = root.transform(lambda node: tree.verbatim("2") if isinstance(node, tree.Number) else node)
    assert (tree.table_names(root), str(changed)) == (["T"], source.replace("1", "2"))


def test_a_bracketed_name_before_a_minus_is_no_cast():
    assert syntax.parse("(x.A) - 1").operator == "-"
    assert syntax.parse("(long) - 1").type_name == "long"


@pytest.mark.parametrize("source", ["1e" + "9" * 30, '"\\q"', "a; b", "a +"])
def test_what_is_not_an_expression_raises_one_kind_of_error(source):
    with pytest.raises(syntax.CSharpSyntaxError):
        syntax.parse(source)
