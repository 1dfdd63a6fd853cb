"""Learn each field's relation to the values that a partial tuple already has."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from warehouse_crawler.language.text_shapes import is_placeholder
from warehouse_crawler.wrappers.classifiers import Vocabulary
from warehouse_crawler.wrappers.extraction import Candidates, describe_step, rank_options
from warehouse_crawler.wrappers.labelled import Labelled, Values
from warehouse_crawler.wrappers.model import Chain, Classifier, Step
from warehouse_crawler.wrappers.pair_features import PAIR_TRUST, REQUIRED, TIE_BREAKERS
from warehouse_crawler.wrappers.tree import Span

PAIR_SAMPLE = 120  # partial tuples of one page that are learned from, to bound the time

RECENT_FIELDS = 3  # those found last, of which one may be consulted beside the seed
RIVAL_FLOOR = -0.2  # a candidate under this loses on its own score, so it is no counter-example
NEARLY_ALL = 0.97  # of the examples, which allows for a few typing mistakes
RULED_OUT = -1.2  # the weight that takes a pair from an example's score to below the floor


Pages = Sequence[tuple[Labelled, list[Candidates]]]


def learn_chain(pages: Pages, seed: int, order: Sequence[int]) -> Chain:
    steps: list[Step] = []
    for field in order:
        known = [seed, *(step.field for step in steps)]
        partials = [_partials(example, known, field) for example, _ in pages]
        many = any(len(spans) > 1 for each in partials for spans in each.values())
        # The seed alone usually settles a field; a second value is consulted only if it helps.
        best: tuple[int, Step] | None = None
        for after in (None, *reversed(known[1:][-RECENT_FIELDS:])):
            step = _fit_step(pages, partials, seed, Step(field, Classifier(), {}, after, many))
            errors = _errors(pages, partials, seed, step)
            if best is None or errors < best[0]:
                best = errors, step
            if not errors:
                break
        assert best
        steps.append(best[1])
    return Chain(seed, tuple(steps))


def _partials(example: Labelled, known: Sequence[int], field: int) -> dict[Values, list[Span]]:
    """Return a page's partial tuples, each with the spans that complete it."""
    found: dict[Values, list[Span]] = defaultdict(list)
    for row in example.settled(field):
        value = row[field]
        if row[known[0]]:
            spans = found[tuple(each if at in known else None for at, each in enumerate(row))]
            if value and value.span not in spans:
                spans.append(value.span)
    return dict(list(found.items())[:: len(found) // PAIR_SAMPLE + 1])


def _fit_step(
    pages: Pages, partials: Sequence[dict[Values, list[Span]]], seed: int, step: Step
) -> Step:
    vocabulary = Vocabulary(PAIR_TRUST)
    positives, negatives, seen = [], [], []
    for (example, fields), own in zip(pages, partials, strict=True):
        text_of, candidates = example.page.tree.text_of, fields[step.field]
        lone = len(example.spans(step.field)) == 1
        right, wrong = [], dict[tuple[str, ...], None]()
        for values, spans in own.items():
            for span, features in describe_step(fields, seed, step, values, spans).items():
                text = text_of(span)
                if span in spans:
                    right.append(features)
                elif candidates.scores[span] > RIVAL_FLOOR and not (
                    (lone and text == text_of(spans[0])) if spans else is_placeholder(text)
                ):
                    wrong[tuple(features)] = None
        positives.append(vocabulary.encode(right))
        negatives.append(vocabulary.encode(wrong))
        seen += right
    counts = Counter(feature for features in seen for feature in features)
    always = {feature for feature, count in counts.items() if count >= NEARLY_ALL * len(seen)}
    pair = vocabulary.fit(positives, negatives)
    # Examples with one column of values have no counter-example in another, so add the rule.
    weights = dict(pair.weights)
    for feature, opposite in REQUIRED.items():
        if feature in always:
            weights[opposite] = min(weights.get(opposite, 0.0), RULED_OUT)
    tie_breakers = {
        feature: weight for feature, weight in TIE_BREAKERS.items() if feature in always
    }
    return replace(step, pair=Classifier(pair.bias, weights), tie_breakers=tie_breakers)


def _errors(
    pages: Pages, partials: Sequence[dict[Values, list[Span]]], seed: int, step: Step
) -> int:
    errors = 0
    for (example, fields), own in zip(pages, partials, strict=True):
        text_of = example.page.tree.text_of
        for values, spans in own.items():
            chosen = [text_of(span) for _, span in rank_options(fields, seed, step, values)[:1]]
            if spans:
                errors += not chosen or chosen[0] not in map(text_of, spans)
            else:
                errors += bool(chosen) and not is_placeholder(chosen[0])
    return errors


def learn_blanks(pages: Pages, seed: int, step: Step) -> tuple[str, ...]:
    """Return the texts that stood where the examples have no value, such as a dash."""
    blanks, values = set[str](), {""}
    for example, fields in pages:
        text_of = example.page.tree.text_of
        for row in example.settled(step.field):
            if value := row[step.field]:
                values.add(text_of(value.span))
            elif row[seed]:
                options = rank_options(fields, seed, step, row)
                blanks.update(text_of(span) for _, span in options[:1])
    return tuple(sorted(filter(is_placeholder, blanks - values)))
