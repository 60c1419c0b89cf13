"""The largest input that is accepted. Anything larger is refused before it is processed."""

from capsmodel.errors import InputError

UPLOAD_BYTES = 200 * 2**20
UNPACKED_BYTES = 2 * 2**30
NODES = 100_000
EDGES = 5_000_000
GRAPHS = 1_000_000


def check(count: int, limit: int, what: str) -> None:
    """Refuse `count` of `what` (such as "nodes in one graph") when it is over `limit`."""
    if count > limit:
        raise InputError(f"Too large: {count:,} {what}; the limit is {limit:,}.")
