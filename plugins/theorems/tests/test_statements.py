"""Which lines head a statement, and where it ends."""

import pytest


@pytest.mark.parametrize(
    ("head", "kind", "number", "name"),
    [
        ("*Theorem 1.2.*", "theorem", "1.2", None),
        ("*Lemma 3* (Zorn)*.*", "lemma", "3", "Zorn"),
        ("*Lemma 3 (Zorn)*", "lemma", "3", "Zorn"),
        ("*Lemma 3. (Zorn)*", "lemma", "3", "Zorn"),
        ("*Corollary A.1*", "corollary", "A.1", None),
        ("*Theorem B.*", "theorem", "B", None),
        ("*Theorem 2'.*", "theorem", "2'", None),
        ("*Conjecture.*", "conjecture", None, None),
        ("*Examples 4.*", "example", "4", None),
        ("*Main Theorem.*", "theorem", None, None),
        ("*1.2. Theorem.*", "theorem", "1.2", None),
        (">THEOREM 4.1.", "theorem", "4.1", None),
        (">Proposition 4.1.", "proposition", "4.1", None),
        (">_Claim IV.2:_", "claim", "IV.2", None),
        ("*Théorème 1.2.* —", "theorem", "1.2", None),
        ("*D´efinition 5 :*", "definition", "5", None),
        ("*Lemma 3* (Runs (far) over~\nthe line)*.*", "lemma", "3", "Runs (far) over the line"),
        ("*Theorem 7*\n", "theorem", "7", None),
    ],
)
def test_heads(read, head, kind, number, name):
    (found,) = read(f"{head} _All groups are small._\n\nPROSE\n")
    assert (found["kind"], found["number"], found["name"]) == (kind, number, name)
    assert (found["statement"], found["proof"]) == ("All groups are small.", None)


@pytest.mark.parametrize(
    "text",
    [
        ">Theorem 3 shows that all groups are small.",
        "*Theorem 3* shows that all groups are small.",
        ">All of this follows at once from the main part of~\nTheorem 3. The rest is clear.",
        "*2.1 Example: small groups*",
        "*Definition of the model*",
        "*Definitions.* We recall some of them.",
        "*Theorem 1* . . . . . . . . . . . . . 4",
        ">Proof of this is left to the reader.",
    ],
)
def test_a_mention_is_no_statement(read, text):
    assert read(f"{text}\nPROSE\n") == []


def test_italics_run_past_a_display_and_a_mention(read):
    (found,) = read("""\
*Lemma 1.* _Suppose that all is as it was said to be in_~
_Theorem 2. Then the sum is_

>>x + y = z

_for every small group._
PROSE
""")
    assert found["statement"].endswith("Then the sum is x + y = z for every small group.")


def test_an_upright_statement_ends_at_its_space(read):
    (found,) = read("""\
*Definition 1.* A group is small if it has these pro-~
perties:

>(1) it is finite;
>(2) it is simple.

Such a group is also called a little group.
>A second paragraph says what a large one is.

PROSE
""")
    assert found["statement"].startswith("A group is small if it has these properties: (1)")
    assert found["statement"].endswith("what a large one is.")


def test_a_shaded_statement_ends_with_its_shade(read):
    (found,) = read("SHADE 2\n*Remark 1.* Groups are small.\nRings are not.\nPROSE\n")
    assert found["statement"] == "Groups are small. Rings are not."


def test_line_numbers_are_no_text(read):
    (found,) = read(
        "*Lemma 1.* _Groups are small,_\n_and so are rings._\n\nPROSE\n", line_numbers=True
    )
    assert found["statement"] == "Groups are small, and so are rings."


def test_a_number_may_be_used_again(read):
    found = read("*Lemma 1.* _Groups are small._\n\n*Lemma 1.* _No field has a wide ideal._\n")
    assert len(found) == 2


def test_a_head_may_follow_a_full_line_that_ends_in_a_formula(read):
    found = read("*Example 1* The order of a small group is n + 1~\n*Example 2* Rings are wide.\n")
    assert [row["number"] for row in found] == ["1", "2"]


def test_a_bold_label_in_italics_is_part_of_its_statement(read):
    (found,) = read("*Lemma 1.* _This holds._\n\n%Property:% _Groups are small._\n\nPROSE\n")
    assert found["statement"] == "This holds. Property: Groups are small."


@pytest.mark.parametrize(
    "ending",
    [
        "*Definition 1.* The order of any small group is n + 1~\n\n",
        "*Lemma 1.* _The order is_\n\n>>n + 1~\nPAGE\n",
    ],
)
def test_a_formula_that_fills_its_line_may_end_a_statement(read, ending):
    (found,) = read(f"{ending}>We turn to the general case.\nPROSE\n")
    assert found["statement"].endswith("is n + 1")


def test_without_indents_or_spaces_a_display_ends_nothing(read):
    first, _ = read(
        "We begin.\n"
        "*Definition 1* The order of a group is\n\n>>n + 1\n\nIts rank is one less than that.\n"
        "*Definition 2* Rings are wide.\n",
        prose="We now turn to the general case, which is the~\nsubject of this paper.\n",
    )
    assert first["statement"].endswith("one less than that.")


def test_a_rule_in_the_other_column_is_no_frame(read):
    (found,) = read(
        "PAGE\nRULE 2\nPROSE\nCOLUMN\n*Lemma 1.* _Groups are small,_\n_rings are wide,_\n"
        "_and fields are flat._\n\nPROSE\nPROSE\n"
    )
    assert found["statement"].endswith("flat.")


def test_notes_in_the_margin_are_no_text(read):
    (found,) = read("*Lemma 1.* _Groups are small,_@check this\n_and so are rings._\n\nPROSE\n")
    assert found["statement"] == "Groups are small, and so are rings."
