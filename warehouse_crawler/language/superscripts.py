"""Raised text is written with Unicode's superscripts, so ``12`` and a raised ``3`` is never 123."""

_LEVEL = "0123456789+-=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVWè"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵉ"

_UP = str.maketrans(_LEVEL + "CFSXYZ", RAISED + "ᶜᶠˢˣʸᶻ")
_DOWN = str.maketrans(RAISED[:-1], _LEVEL[:-1])
_LONGEST_MARK = 12


def raise_text(text: str) -> str:
    """Raise a mark. A whole phrase in superscript is only small print, and stays level."""
    return text.translate(_UP) if len(text.strip()) <= _LONGEST_MARK else text


def level_text(text: str) -> str:
    return text.translate(_DOWN)


def join_runs(runs: list[tuple[str, bool]]) -> str:
    """Join the runs of a rich text, each with whether it is raised."""
    return "".join(raise_text(text) if raised else text for text, raised in runs)
