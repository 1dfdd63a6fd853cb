"""Read the numbers that a program wrote, a column at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NUMBER = r"^[-+]?([0-9]{1,300}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?$"


def plain_numbers(texts: pa.Array) -> np.ndarray:
    """Read the numbers that are written as a program writes them; NaN for other texts."""
    plain = pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None)
    values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    values[np.isinf(values)] = np.nan
    return values
