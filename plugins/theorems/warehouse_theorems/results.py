"""Put a paper's statements together with their proofs, and find what those cite."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from warehouse_crawler.extractors.pdf import Page
from warehouse_theorems import words
from warehouse_theorems.extents import Extents
from warehouse_theorems.flow import running_text
from warehouse_theorems.heads import OTHER, PROOF, UNPROVED, Head, find_heads
from warehouse_theorems.rows import Row

_NEXT = rf"(?:,? {words.CONJUNCTION} |, ?)"
_MENTION = re.compile(
    rf"\b(?P<word>{words.MENTION}) ?(?P<numbers>{words.NUMBER}(?:{_NEXT}{words.NUMBER})*)"
)
# "[3, Theorem 2]" and "Theorem 2 of [3]" are results of another paper.
_ELSEWHERE = re.compile(rf"\[[^\[\]]*,[^\[\]]*\]|{words.MENTION} ?{words.NUMBER} \w\w \[")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_]{2})-\n(?=[a-zà-ÿ])")
_NEGATED = re.compile("\u0338 ?(\\S)")  # TeX sets the stroke before its sign
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f]")
_BETWEEN = 3  # statements between one and its proof, unless that has a title
_RESTATED = 0.8  # the likeness of a statement and its repetition
_COMPARED = 200  # characters


@dataclass(eq=False)
class Result:
    """A statement, with its proof if the paper gives one."""

    kind: str
    number: str | None
    name: str | None
    statement: str
    rows: list[Row]
    proof: str | None = None
    proof_rows: list[Row] = field(default_factory=list)
    cites: list[str] = field(default_factory=list)


def read_results(pages: list[Page]) -> list[Result]:
    rows, paper = running_text(pages)
    heads = find_heads(rows, paper)
    extents = Extents(rows, heads, paper)
    owners = _Owners()
    for at, row in enumerate(rows):
        if head := heads.get(at):
            owners.add(head, rows[at : extents.end(head)])
        elif row.heading:
            owners.start_section(at)
    results = [result for result in owners.results if result.kind != OTHER and result.statement]
    stated = {(result.kind, result.number) for result in results}
    for result in results:
        cited = dict.fromkeys(_mentions(_ELSEWHERE.sub(" ", words.folded(result.proof or ""))))
        own = result.kind, result.number
        result.cites = [" ".join(each) for each in cited if each in stated and each != own]
    return results


def _text(rows: list[Row], head: Head) -> str:
    return _clean("\n".join(row.text.strip() for row in rows)[head.length :])


def _clean(text: str) -> str:
    text = _NEGATED.sub(lambda found: unicodedata.normalize("NFC", found[1] + "\u0338"), text)
    return " ".join(_CONTROLS.sub("\ufffd", _BROKEN_WORD.sub("", text)).split())


def _mentions(text: str) -> Iterator[tuple[str, str]]:
    for found in _MENTION.finditer(words.folded(text)):
        numbers = re.split(_NEXT, found["numbers"])
        word = found["word"].lower()
        for number in numbers[:1] if word in words.HEADS else numbers:
            yield words.MENTIONS[word], number


def _restated(result: Result, earlier: list[Result]) -> Result | None:
    for other in earlier:
        if result.number and (other.kind, other.number) == (result.kind, result.number):
            texts = other.statement[:_COMPARED], result.statement[:_COMPARED]
            if SequenceMatcher(None, *texts, autojunk=False).ratio() > _RESTATED:
                return other
    return None


class _Owners:
    """Takes a paper's blocks in order, and gives each proof to its statement."""

    def __init__(self) -> None:
        self.results: list[Result] = []
        self._waiting: list[Result] = []  # those that a proof without a title may be of
        self._open: list[tuple[int, int]] = []  # each open proof's end, and how many were waiting
        self._last_end = 0  # of the last statement
        self._announced: Result | None = None  # by a restatement, or by a section's title
        self._provisional: set[Result] = set()  # whose proof is only the start of such a section

    def start_section(self, at: int) -> None:
        if not any(end > at for end, _ in self._open):
            self._waiting = []

    def add(self, head: Head, rows: list[Row]) -> None:
        while self._open and self._open[-1][0] <= head.at:
            del self._waiting[self._open.pop()[1] :]
        if head.kind == PROOF:
            self._add_proof(head, rows)
            return
        name = head.name and _clean(head.name)
        result = Result(head.kind, head.number, name, _text(rows, head), rows)
        if first := _restated(result, self.results):
            result = self._announced = first
        else:
            self.results.append(result)
        self._waiting.append(result)
        self._last_end = head.at + len(rows)

    def _add_proof(self, head: Head, rows: list[Row]) -> None:
        named = self._named(head.name or "")
        cited = any(_mentions(head.name or ""))
        owner = named if named or cited or head.section else self._awaiting(head)
        if head.section:
            self._waiting, self._announced = [owner] if owner else [], owner
        else:
            self._open.append((head.at + len(rows), len(self._waiting)))
        if not owner or not (text := _text(rows, head)):
            return
        if owner.proof is None or (owner in self._provisional and not head.section):
            owner.proof, owner.proof_rows = text, rows
            (self._provisional.add if head.section else self._provisional.discard)(owner)
        elif head.name or owner is self._announced:  # a further part, or the whole after a sketch
            owner.proof += f"\n\n{text}"

    def _named(self, title: str) -> Result | None:
        """Return the result that a title gives by its number, its name or its kind."""
        latest = self.results[::-1]
        if named := next(_mentions(title), None):
            return next((r for r in latest if (r.kind, r.number) == named), None)
        for result in latest:
            if result.name and re.search(rf"\b{re.escape(result.name)}\b", title, re.IGNORECASE):
                return result
        word = re.search(rf"\b{words.MENTION}", words.folded(title))
        kind = word and words.MENTIONS.get(word[0].lower())
        return next((r for r in latest if r.kind == kind and self._lacks_proof(r)), None)

    def _lacks_proof(self, result: Result) -> bool:
        return result.proof is None or result in self._provisional

    def _awaiting(self, head: Head) -> Result | None:
        """A remark, or the lemma that it needs, may stand between a statement and its proof."""
        candidates = self._waiting[self._open[-1][1] if self._open else 0 :][-_BETWEEN - 1 :]
        last = candidates[-1] if candidates and head.at == self._last_end else None
        if last and last.kind == "example":
            return last
        for result in reversed(candidates):
            if result is self._announced or (result.kind not in UNPROVED and result.proof is None):
                return result
            if result.kind not in UNPROVED and result is not candidates[-1]:
                break
        return last
