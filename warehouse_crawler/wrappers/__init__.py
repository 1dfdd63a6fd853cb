"""Tuple wrappers, learned from examples. No network, database or clock is used here.

This module gives what extraction needs. Learning loads scikit-learn, which is slow, so it is
imported apart: :mod:`.training` learns from example files, :mod:`.teaching` from corrections.
"""

from warehouse_crawler.wrappers.model import Wrapper, load_wrappers
from warehouse_crawler.wrappers.wrapper_set import WrapperSet

__all__ = ["Wrapper", "WrapperSet", "load_wrappers"]
