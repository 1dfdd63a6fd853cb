"""Judge a claim against the figures that answer it.

The claimed number plays no part in finding the figures. It may then choose among those that fit
the words equally well, since a number that agrees is itself evidence. To contradict takes more: one
figure that accounts for the whole claim, with no rival.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from warehouse_crawler.analysis.answers.amounts import Amount, Measured, measure
from warehouse_crawler.analysis.answers.candidates import TIED, Candidate, Subject
from warehouse_crawler.analysis.search.index import Index
from warehouse_crawler.analysis.search.questions import read_question
from warehouse_crawler.analysis.search.ranking import LATEST, PERIOD, rank
from warehouse_crawler.analysis.search.records import RecordLoader
from warehouse_crawler.analysis.search.searcher import accepted, using_index
from warehouse_crawler.core.text import PERCENT
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.language import ANY
from warehouse_crawler.language.quantities import Claim, read_claims
from warehouse_crawler.language.words import plain
from warehouse_crawler.store.warehouse import Warehouse

REASONS = {
    "agrees": "The figure agrees with the claim.",
    "agrees-as-share": "The first figure, as a share of the second, agrees with the claim.",
    "since-revised": "The claim matches an earlier edition, which was since revised.",
    "differs": "The figure for this subject, place and period is not the one claimed.",
    "no-number": "The sentence has no number to check.",
    "several-numbers": "The sentence claims several numbers. Check one at a time.",
    "no-subject": "No figure was found on this subject.",
    "other-place": "The nearest figures are not for this place.",
    "other-period": "The nearest figures are not for this period.",
    "no-period": "The claim does not say when, and the latest figure is not the one claimed.",
    "other-unit": "The nearest figures are in another unit, or do not state theirs.",
    "ambiguous": "Several figures could be meant, and none is the one claimed.",
    "doubtful": "The figure that would settle it may have been misread. See its source.",
}
CANDIDATES, OF_A_CHUNK = 48, 16  # so that at least three tables are heard
MOST_NUMBERS = 3  # the claimed one, and two that describe its subject
# The share of the subject that a figure must account for.
TO_SUPPORT_PRECISELY, TO_SUPPORT, TO_CONTRADICT = 0.5, 0.65, 0.8
CLOSE = 0.12  # in score: a figure that may as well be the one meant
ALIKE = 0.05  # in value: it matters little which of two such figures was meant
# Factors between a figure and the claimed amount. A claim that is further off than these is more
# likely about something else, or in another scale, than false.
NEAR, SAME_SUBJECT, SAME_PERCENT, SAME_SCALE = 1.2, 4, 3, 30


@dataclass(frozen=True)
class Finding:
    """A verdict with its reason and its figures, before it is made a record."""

    verdict: str
    reason: str
    evidence: Sequence[Record] = ()
    candidate: Candidate | None = None
    value: float | None = None  # of the evidence, in the claim's terms
    revised: Record | None = None
    nearest: Sequence[Record] = ()


def check(warehouse: Warehouse, claim: str) -> Record:
    """Return the verdict on a sentence that has a number."""
    text = accepted(claim, "claim")
    return using_index(warehouse, lambda index: _check(text, index, RecordLoader(warehouse)))


def _check(text: str, index: Index, loader: RecordLoader) -> Record:
    claims = read_claims(text)
    if not 0 < len(claims) <= MOST_NUMBERS:
        reason = "several-numbers" if claims else "no-number"
        return _record(text, None, Finding("no-evidence", reason))
    findings = [(claim, _Case(claim, index, loader).judge()) for claim in claims]
    if len(claims) > 1:  # the others must be part of the subject, as in "the poorest 10%"
        findings = [
            (claim, finding)
            for claim, finding in findings
            if finding.candidate and not any(w.key[0].isdigit() for w in finding.candidate.missing)
        ]
    if len(findings) != 1:
        return _record(text, None, Finding("no-evidence", "several-numbers"))
    return _record(text, *findings[0])


def _record(text: str, claim: Claim | None, finding: Finding) -> Record:
    shown = ("text", "value", "bound", "percent")
    candidate = finding.candidate
    return {
        "claim": text,
        "verdict": finding.verdict,
        "reason": finding.reason,
        "explanation": REASONS[finding.reason],
        "claimed": claim and {name: getattr(claim.quantity, name) for name in shown},
        "found": None if finding.value is None else float(f"{finding.value:.12g}"),
        "evidence": list(finding.evidence),
        "revised": finding.revised,
        "unmatched": [word.text for word in candidate.missing] + candidate.assumed
        if candidate
        else [],
        "nearest": list(finding.nearest),
    }


class _Case:
    def __init__(self, claim: Claim, index: Index, loader: RecordLoader) -> None:
        self.claim, self.amount, self.loader = claim, Amount(**vars(claim.quantity)), loader
        text = claim.subject + " %" * self.amount.percent
        self.subject = Subject(text, claim.language, read_question(text, index))
        hits = rank(
            self.subject.question, index, CANDIDATES, loader.outdated, "figures", OF_A_CHUNK
        )
        self.candidates = [Candidate(self.subject, hit, loader) for hit in hits]

    def judge(self) -> Finding:
        candidates = self.candidates
        for reason, keep in (
            ("no-subject", self._is_on_the_subject),
            ("other-period", self._is_in_the_period),
            ("other-place", lambda candidate: candidate.placed and not candidate.negated),
        ):
            if not (kept := list(filter(keep, candidates))):
                return self._nothing(reason, [] if reason == "no-subject" else candidates)
            candidates = kept
        if not (
            comparable := [
                candidate for candidate in candidates if self._measured(candidate.figure)
            ]
        ):
            return self._as_share(candidates) or self._nothing("other-unit", candidates)
        return self._support(comparable) or self._as_share(candidates) or self._refute(comparable)

    def _nothing(self, reason: str, candidates: list[Candidate]) -> Finding:
        return Finding(
            "no-evidence", reason, nearest=[candidate.figure for candidate in candidates[:3]]
        )

    def _is_on_the_subject(self, candidate: Candidate) -> bool:
        unmoved = self.claim.moved and not candidate.is_headed("claims.change")
        return candidate.coverage >= TO_SUPPORT_PRECISELY and not unmoved

    def _is_in_the_period(self, candidate: Candidate) -> bool:
        """An undated table may support a claim, but only with a number too exact for chance."""
        if candidate.may_be_dated:
            return True
        return (
            self.amount.is_precise
            and candidate.coverage >= TO_SUPPORT
            and candidate.undated
            and self._agrees(candidate.figure)
        )

    def _measured(self, figure: Record) -> Measured | None:
        found = measure(figure, self.amount)
        if found and self.claim.negative and self.amount.value > 0:
            # A table of deficits or falls gives them without a sign; one of balances, with it.
            said = plain(" ".join([*figure["labels"], figure["title"] or ""]))
            unsigned = ANY.pattern("<claims.deficit>|<claims.fall>").search(said)
            unsigned = None if ANY.has("words.balance", said) else unsigned
            return replace(found, value=abs(found.value) if unsigned else -found.value)
        return found

    def _agrees(self, figure: Record) -> bool:
        found = self._measured(figure)
        return found is not None and self.amount.admits(found.value, found.step)

    def _value(self, figure: Record) -> float:
        found = self._measured(figure)
        return found.value if found else 0.0

    def _could_be_meant(self, candidate: Candidate, candidates: list[Candidate]) -> bool:
        if self.amount.is_open and not self.amount.is_near(self._value(candidate.figure), NEAR):
            return candidate is candidates[0] and not self._obstacle(
                candidates
            )  # many figures would pass
        precise = self.amount.is_precise
        if not self.subject.question.periods and not precise:
            latest = max(
                each.hit.period for each in candidates if each.hit.entry is candidate.hit.entry
            )
            if candidate.hit.period < min(latest, LATEST / PERIOD / 2.5):
                return False
        return (
            candidate.coverage >= (TO_SUPPORT_PRECISELY if self.amount.digits > 1 else TO_SUPPORT)
            and candidate.hit.score + PERIOD * candidate.undated
            >= candidates[0].hit.score - CLOSE * (2 if precise else 1)
            and (precise or not candidate.is_substitute(self.candidates))
            and not self._is_outdone(candidate)
        )

    def _is_outdone(self, candidate: Candidate) -> bool:
        """Whether its table has a cell that is plainly the one meant, be that cell empty."""
        better = (other.figure for other in self.candidates if other.outdoes(candidate))
        return any(figure["value"] is None or self._measured(figure) for figure in better)

    def _support(self, candidates: list[Candidate]) -> Finding | None:
        meant = [
            f for f in candidates if self._agrees(f.figure) and self._could_be_meant(f, candidates)
        ]
        if not meant:
            return None
        equals = [each for each in meant if meant[0].hit.score - each.hit.score < TIED]
        candidate = min(equals, key=lambda each: abs(self._value(each.figure) - self.amount.value))
        latest = self.loader.editions(candidate.figure)[-1]
        if self._measured(latest) and not self._agrees(latest):
            return self._revised(candidate, candidate.figure, latest)
        return Finding(
            "supported", "agrees", [candidate.figure], candidate, self._value(candidate.figure)
        )

    def _revised(self, candidate: Candidate, earlier: Record, latest: Record) -> Finding:
        """An edition that is still published supports the claim; one that was replaced does not."""
        replaced = earlier["source"]["url"] == latest["source"]["url"]
        verdict = "contradicted" if replaced else "supported"
        evidence = [latest, earlier] if replaced else [earlier, latest]
        revised = {"earlier": earlier, "latest": latest}
        return Finding(
            verdict, "since-revised", evidence, candidate, self._value(evidence[0]), revised
        )

    def _as_share(self, candidates: list[Candidate]) -> Finding | None:
        """Work a share out from a count and its total. It can support a claim, never refute it."""
        part = candidates[0]
        if not self.amount.percent or self.claim.moved or part.coverage < TO_CONTRADICT:
            return None
        figure = part.figure
        for other in self.candidates:
            total = other.figure
            if (
                other.hit.entry is part.hit.entry
                and figure["value"]
                and total["value"]
                and total["aggregate"] == "total"
                and all(total[key] == figure[key] for key in ("period", "unit", "scale"))
                and len(set(total["labels"]) - set(figure["labels"])) <= 1
                and self.amount.admits(share := PERCENT * figure["value"] / total["value"])
                and self.amount.is_near(share, NEAR)
                and share < PERCENT
            ):
                return Finding("supported", "agrees-as-share", [figure, total], part, share)
        return None

    def _obstacle(self, candidates: list[Candidate]) -> str:
        """Say why the best figure cannot settle the claim alone, if it cannot."""
        best = candidates[0]
        found, near = self._measured(best.figure), self.amount.is_near
        assert found
        if (
            best.coverage < TO_CONTRADICT
            or best.hit.score < self.candidates[0].hit.score - 2 * CLOSE
        ):
            return "no-subject"
        if best.lacks_a_noun and (
            best.is_substitute(self.candidates) or not near(found.value, SAME_SUBJECT)
        ):
            return "no-subject"
        if not best.dated or self._is_outdone(best):
            return "other-period"
        if not self.subject.question.periods and len(best.hit.entry.chunk.periods) > 2:
            return "no-period"
        if not found.sure and not near(
            found.value, SAME_PERCENT if self.amount.percent else SAME_SCALE
        ):
            return "other-unit"
        if best.figure["doubt"]:
            return "doubtful"
        rivals = (self._value(other.figure) for other in candidates[1:] if best.has_rival_in(other))
        apart = any(abs(value - found.value) > ALIKE * abs(found.value) for value in rivals)
        return "ambiguous" if apart else ""

    def _another_agrees(self, candidates: list[Candidate]) -> bool:
        """Whether a figure that fits better agrees, or one that fits less well agrees exactly."""
        best = candidates[0]
        ahead = [
            each for each in self.candidates if each.hit.score >= best.hit.score and each.dated
        ]
        behind = [each for each in candidates if self.amount.is_precise and not best.outdoes(each)]
        return any(self._agrees(each.figure) for each in [best, *ahead, *behind])

    def _refute(self, candidates: list[Candidate]) -> Finding:
        best = candidates[0]
        obstacle = self._obstacle(candidates) or (
            "ambiguous" if self._another_agrees(candidates) else ""
        )
        if obstacle:
            return self._nothing(obstacle, candidates)
        *others, latest = self.loader.editions(best.figure)
        if self._agrees(latest):
            return Finding("supported", "agrees", [latest], best, self._value(latest))
        if earlier := next(filter(self._agrees, reversed(others)), None):
            return self._revised(best, earlier, latest)
        return Finding("contradicted", "differs", [best.figure], best, self._value(best.figure))
