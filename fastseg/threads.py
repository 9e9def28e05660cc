"""Running GIL-free work on a pool of threads that lives only as long as the call."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from fastseg.choices import require_count

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def map_in_order(
    work: Callable[[Item], Outcome], items: Iterable[Item], threads: int
) -> Iterator[Outcome]:
    """Like `map`, with a bounded number of items in flight. One thread is the caller's own."""
    if require_count("threads", threads) == 1:
        return map(work, items)
    return _map_on_pool(work, items, threads)


def _map_on_pool(
    work: Callable[[Item], Outcome], items: Iterable[Item], threads: int
) -> Iterator[Outcome]:
    pool, pending = ThreadPoolExecutor(threads), deque[Future[Outcome]]()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
