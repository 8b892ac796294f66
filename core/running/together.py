"""Several pieces of work as one."""

from collections.abc import Mapping, Sequence

from .tasks import Tables, Work


def together[K, T](works: Mapping[K, Work[T]]) -> Work[dict[K, T]]:
    """All the answers by their keys, under one progress bar and one Cancel."""

    def combine(results: Sequence[Tables]) -> dict[K, T]:
        queue = iter(results)
        return {key: work.combine([next(queue) for _ in work.tasks]) for key, work in works.items()}

    return Work([task for work in works.values() for task in work.tasks], combine)
