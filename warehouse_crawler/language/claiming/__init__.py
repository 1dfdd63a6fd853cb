"""The grammar of claims: from a sentence to plans, each with the result that is asserted."""

from warehouse_crawler.language.claiming.ellipsis import Context
from warehouse_crawler.language.claiming.prose import sentences_of
from warehouse_crawler.language.claiming.sentences import Part, Sentence, read_sentence

__all__ = ["Context", "Part", "Sentence", "read_sentence", "sentences_of"]
