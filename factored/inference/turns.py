"""Sharing work among jobs."""

from collections.abc import Mapping

from factored.inference.knowledge import Work

__all__ = ["by_turns"]


def by_turns(spent: dict[Work, int], surcharges: Mapping[Work, int] | None = None) -> Work:
    """Always go on with the job that has spent the least. A surcharge multiplies a job's work."""
    while spent:
        job = min(spent, key=spent.__getitem__)
        if (cost := next(job, None)) is None:
            del spent[job]
        else:
            spent[job] += cost * (surcharges or {}).get(job, 1)
            yield cost
