"""Give the verdict on a sentence, from those on its parts; and on each sentence of an article."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from warehouse_crawler.analysis.answers.amounts import OF_A_SIZE, Amount
from warehouse_crawler.analysis.answers.asking import LONGEST_QUESTION, records_of
from warehouse_crawler.analysis.answers.binding import Binder
from warehouse_crawler.analysis.answers.findings import (
    CONTRADICTED,
    NO_EVIDENCE,
    SUPPORTED,
    Finding,
    judge,
    judge_nearby,
)
from warehouse_crawler.analysis.answers.nearby import NearBinder
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.language.claiming import Context, Part, Sentence, read_sentence, sentences_of
from warehouse_crawler.language.plans import Assertion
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
    "borderline": "The figure is too close to call the claim false, and too far to call it true.",
}
MOST_PARTS = 12  # a sentence with more numbers is a table that has lost its columns
NEAREST = 3  # figures shown where none settles the claim
MOST_EVIDENCE = 60  # of one part; a ranking may rest on thousands
_UNBOUND = ("no-subject", "other-place", "other-period", "other-unit")


def check(warehouse: Warehouse, claim: str) -> Record:
    """Return the verdict on a sentence."""
    if len(claim) > LONGEST_QUESTION:
        raise UsageError(
            f"This claim is longer than {LONGEST_QUESTION:,} characters. Give one sentence."
        )
    text = squeeze(claim.encode(errors="replace").decode().replace("\0", " "))
    return _verdict(text, read_sentence(text), Binder(warehouse))


def check_article(warehouse: Warehouse, paragraphs: Iterable[str]) -> Iterator[Record]:
    """Yield the verdict on each sentence that has a number, read in the light of those before."""
    binder, context = Binder(warehouse), Context()
    for paragraph in paragraphs:
        for text in sentences_of(paragraph):
            if len(text) > LONGEST_QUESTION:
                context = Context()
                if any(map(str.isdigit, text)):
                    yield _record(text, None, Finding(NO_EVIDENCE, "several-numbers"), warehouse)
                continue
            verdict, context = _in_article(text, context, binder)
            if verdict:
                yield verdict


def _in_article(text: str, context: Context, binder: Binder) -> tuple[Record | None, Context]:
    sentence = read_sentence(text, context)
    if not any(part.quantity for part in sentence.parts):
        return None, sentence.context
    verdict = _verdict(text, sentence, binder)
    if verdict["evidence"] or context.place not in sentence.carried:
        return verdict, sentence.context
    # The sentence may name a place of its own that no list has, and that only a table can tell.
    alone = read_sentence(text, replace(context, place=""))
    other = _verdict(text, alone, binder)
    names = {(figure["area"] or {}).get("name") for figure in other["evidence"]}
    if len(names) == 1 and (place := names.pop()) and place in text:
        return other, replace(alone.context, place=place)
    is_unknown = any(word[:1].isupper() for word in verdict["unmatched"] if word in text)
    return verdict, alone.context if is_unknown else sentence.context


def _verdict(text: str, sentence: Sentence, binder: Binder) -> Record:
    """A sentence is contradicted if any part is, and supported only if all are."""
    if not 0 < len(sentence.parts) <= MOST_PARTS:
        reason = "several-numbers" if sentence.parts else "no-number"
        return _record(text, None, Finding(NO_EVIDENCE, reason), binder.warehouse)
    parts = [_record(x.text, x, _judged(x, binder), binder.warehouse) for x in sentence.parts]
    order = (CONTRADICTED, NO_EVIDENCE, SUPPORTED)
    ranked = sorted(parts, key=lambda x: (order.index(x["verdict"]), not x["revised"]))
    evidence = {each["id"]: each for part in ranked for each in part["evidence"]}
    assumed = [*sentence.carried, *(each for part in parts for each in part["assumed"])]
    return ranked[0] | {
        "claim": text,
        "evidence": list(evidence.values()),
        "assumed": list(dict.fromkeys(assumed)),
        "parts": parts,
    }


def _judged(part: Part, binder: Binder) -> Finding:
    """Give a part the benefit of every reading. Failing that, the likeliest with figures counts."""
    findings = []
    for reading in part.readings:
        findings.append(_with_rest(judge(reading[0], binder), reading, binder))
        if findings[-1].verdict == SUPPORTED:
            return findings[-1]
    own = _likeliest(part, findings)
    is_bound = own.reason not in (*_UNBOUND, "ambiguous")
    near = _nearby(part, NearBinder(binder), is_bound)
    if near and near.verdict == NO_EVIDENCE:  # a figure agrees, though too loosely to support
        return near if own.verdict == CONTRADICTED else own
    if near and (near.verdict == SUPPORTED or not is_bound or _is_far_off(part, own)):
        return near
    return own


def _likeliest(part: Part, findings: Sequence[Finding]) -> Finding:
    for reading, finding in zip(part.readings, findings, strict=True):
        if finding.reason not in _UNBOUND and not reading[0].tentative:
            return finding
    unbound = (x for x in findings if x.reason != "ambiguous")
    none = Finding(NO_EVIDENCE, "no-subject")
    return min(unbound, key=lambda each: len(each.missing), default=none)


def _is_far_off(part: Part, finding: Finding) -> bool:
    if not part.quantity or finding.verdict != CONTRADICTED:
        return False
    return not Amount(**vars(part.quantity)).is_near(finding.found or 0, OF_A_SIZE)


def _nearby(part: Part, binder: NearBinder, is_bound: bool) -> Finding | None:
    """Give a part the benefit of every reading again, with the figures that come nearest."""
    findings = []
    for reading in part.readings:
        findings.append(judge_nearby(reading[0], binder, is_bound))
        if (whole := _with_rest(findings[-1], reading, binder)).verdict == SUPPORTED:
            return whole
    if any(each.verdict == SUPPORTED for each in findings):
        return None
    agreeing = [each for each in findings if each.reason == "ambiguous"]
    return next(iter(agreeing or [x for x in findings if x.verdict == CONTRADICTED]), None)


def _with_rest(finding: Finding, reading: Sequence[Assertion], binder: Binder) -> Finding:
    """Judge all that a reading asserts, such as the level and the direction of "fell to 5%"."""
    for each in reading[1:]:
        if finding.verdict != SUPPORTED or not finding.result:
            break
        other = judge(each, binder, finding.result.cells)
        if not other.result:
            return other
        result = replace(
            finding.result,
            operands=(*finding.result.operands, *other.result.operands),
            working=other.result.working,
        )
        finding = replace(finding if other.verdict == SUPPORTED else other, result=result)
    return finding


def _record(text: str, part: Part | None, finding: Finding, warehouse: Warehouse) -> Record:
    quantity, result = part and part.quantity, finding.result
    shown = ("text", "value", "bound", "percent")
    record: Record = {
        "claim": text,
        "verdict": finding.verdict,
        "reason": finding.reason,
        "explanation": REASONS[finding.reason],
        "claimed": quantity and {name: getattr(quantity, name) for name in shown},
        "found": finding.found,
        "evidence": records_of(warehouse, result.cells[:MOST_EVIDENCE] if result else ()),
        "revised": None,
        "unmatched": list(finding.missing),
        "nearest": records_of(warehouse, finding.nearest[:NEAREST]),
        "working": result and result.working,
        "assumed": list(result.assumed) if result else [],
        "parts": [],
    }
    if finding.revised:
        record["revised"] = dict(zip(("earlier", "latest"), finding.revised, strict=True))
        record["evidence"].append(finding.revised[finding.verdict == SUPPORTED])
    return record
