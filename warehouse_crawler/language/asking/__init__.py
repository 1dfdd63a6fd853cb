"""The grammar of questions: from words to plans, in the languages that have an ``[asking]``."""

from warehouse_crawler.language.asking.plan_json import plan_from_json, plan_to_json
from warehouse_crawler.language.asking.questions import read_question
from warehouse_crawler.language.asking.subjects import language_in, read_subject
from warehouse_crawler.language.asking.whens import whens_in

__all__ = [
    "language_in",
    "plan_from_json",
    "plan_to_json",
    "read_question",
    "read_subject",
    "whens_in",
]
