"""Where a proof ends, what it proves and what it cites."""

import pytest

LEMMA = "*Lemma 1.* _Groups are small._\n\n"


def proofs(found):
    return {f"{row['kind']} {row['number']}": row["proof"] for row in found}


@pytest.mark.parametrize(
    "head",
    [
        "_Proof._",
        "*Proof*",
        ">_Proof:_",
        "_Démonstration._ —",
        "*Preuve :*",
        "_Proof (sketch)._",
        "*Proof 1*",
    ],
)
@pytest.mark.parametrize("mark", ["[]", " QED", ""])
def test_heads_and_end_marks(read, head, mark):
    found = read(f"{LEMMA}{head} Count them.\n>Then count all of them again.{mark}\n\nPROSE\n")
    assert proofs(found) == {"lemma 1": "Count them. Then count all of them again."}


@pytest.mark.parametrize("running_head", ["On small groups", "Proof: not for circulation"])
def test_a_proof_skips_what_interrupts_it(read, running_head):
    found = read(
        f"""{LEMMA}\
_Proof._ We count the elements of the group one by~

^1 This is a footnote on counting.
COLUMN
one, and when we have come to the last of them~
we start again from the first, and so we go on~
PAGE
>>a picture of a group

Figure 1: The elements of a group.


until none is left.[]

PROSE
""",
        running_head=running_head,
    )
    assert found[0]["proof"] == (
        "We count the elements of the group one by one, and when we have come to the last of "
        "them we start again from the first, and so we go on until none is left."
    )


def test_a_claim_has_its_own_proof_inside_another(read):
    found = read(f"""{LEMMA}\
_Proof._ We need a claim.

*Claim 2.* _Sets are small._

_Proof._ Count them.[]

>It follows.[]

PROSE
""")
    assert proofs(found) == {
        "lemma 1": "We need a claim. Claim 2. Sets are small. Proof. Count them. It follows.",
        "claim 2": "Count them.",
    }


@pytest.mark.parametrize(
    "opening",
    [
        "_Proof of Lemma 1._",
        "*A.1 Proof of Lemma 1*\n\n",
        "*Proof of Lemma 1*\n\n_Proof._",
        f"{LEMMA}_Proof._",
    ],
)
def test_a_proof_may_come_later(read, opening):
    found = read(f"{LEMMA}*Lemma 2.* _Rings are wide._\n\nPROSE\n\n{opening} Count them.[]\n")
    assert len(found) == 2
    assert proofs(found) == {"lemma 1": "Count them.", "lemma 2": None}


def test_a_proof_passes_over_a_remark_but_not_over_an_observation(read):
    remark = read(f"{LEMMA}*Remark 2.* This is known.\n\n_Proof._ Count them.[]\n")
    assert proofs(remark) == {"lemma 1": "Count them.", "remark 2": None}
    other = read(f"{LEMMA}*Observation 2.* _So are sets._\n\n_Proof._ Count them.[]\n")
    assert proofs(other) == {"lemma 1": None}


def test_the_parts_of_a_proof_are_joined(read):
    parts = "_Proof of Lemma 1 (i)._ Count.[]\n\n_Proof of Lemma 1 (ii)._ Count again.[]\n"
    assert proofs(read(LEMMA + parts)) == {"lemma 1": "Count.\n\nCount again."}


def test_a_proof_cites_results_of_its_own_paper(read):
    found = read(f"""{LEMMA}\
*Lemma 2.* _Rings are wide._

*Lemma 3.* _Fields are flat._

*Theorem 4.* _All is well._

_Proof._ Use Lemmas 2 and 1, [7, Lemma 3]
and Lemma 9. Theorem 4 follows.[]
""")
    assert [row["cites"] for row in found] == [None, None, None, "lemma 2; lemma 1"]


def test_a_proof_may_start_the_page_after_a_numbered_display(read):
    found = read("*Lemma 1.* _We have_\n\n>>x = y (1)~\nPAGE\n_Proof._ Count them.[]\n")
    assert proofs(found) == {"lemma 1": "Count them."}


def test_a_box_after_an_ellipsis_is_no_end_mark(read):
    found = read(f"{LEMMA}_Proof._ Count a, b, ...#\nand all the rest.[]\n")
    assert proofs(found) == {"lemma 1": "Count a, b, ... and all the rest."}
