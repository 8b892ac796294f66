"""The one error that users see."""


class LagwiseError(Exception):
    """Something the user can put right. The message names the cause, the row or column, and the remedy."""


def reason(error: BaseException) -> str:
    """One line on why a piece of work failed, fit for a table cell."""
    text = " ".join(str(error).split())
    return text if isinstance(error, LagwiseError) else f"{type(error).__name__}: {text}"[:300].rstrip(": ")


def needs_extra(title: str, extra: str) -> str:
    """How to install the extra that `title` needs."""
    return f'{title} needs the {extra} extra. In the Lagwise folder, run: pip install ".[{extra}]"'
