"""All four methods on one hypothesis."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Unpack

from factored.abstraction.experiments.averages import shown
from factored.abstraction.experiments.options import Options, Settings
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.methods.interventions import interchange, scrub
from factored.abstraction.methods.local import causal_abstraction, local_consistency
from factored.abstraction.report import Report
from factored.base.html import Cells, Displayable, Parts

__all__ = ["Comparison", "compare"]

_METHODS: dict[str, Callable[..., Report]] = {
    "causal abstraction": causal_abstraction,
    "interchange": interchange,
    "local consistency": local_consistency,
    "scrubbing": scrub,
}
_VARIANTS: dict[str, Callable[..., Report]] = {
    "causal abstraction, realised": partial(causal_abstraction, over="realised"),
    "interchange, all nodes": partial(interchange, patch="all"),
    "local consistency, independent": partial(local_consistency, draws="independent"),
    "local consistency, full": partial(local_consistency, draws="full"),
    "scrubbing, sample-wise": partial(scrub, measure="samplewise"),
}


@dataclass(frozen=True)
class Comparison(Displayable, Mapping[str, Report]):
    """The report of each method, by its name. It prints as a table."""

    reports: Mapping[str, Report]

    def __getitem__(self, method: str) -> Report:
        return self.reports[method]

    def __iter__(self) -> Iterator[str]:
        return iter(self.reports)

    def __len__(self) -> int:
        return len(self.reports)

    def _parts(self) -> Parts:
        rows = [
            (method, report.outcome, shown(report.error if report.nodes else None), report.how, report.reason)
            for method, report in self.items()
        ]
        yield Cells(["method", "outcome", "error", "basis", "why"], rows)


def compare(hypothesis: Hypothesis, *, variants: bool = False, **options: Unpack[Options]) -> Comparison:
    """Run causal abstraction, interchange, local consistency and scrubbing, each with its defaults.

    With `variants`, five more rows show the main other forms. A time limit is for all of them together.

    Examples
    --------
    >>> from factored.gallery.hypotheses import hallucinated
    >>> {method: report.passed for method, report in compare(hallucinated()).items()}
    {'causal abstraction': False, 'interchange': True, 'local consistency': False, 'scrubbing': True}
    """
    settings, methods = Settings.of(options), _METHODS | _VARIANTS if variants else _METHODS
    return Comparison(
        {name: methods[name](hypothesis, **settings.rest_of(options)) for name in sorted(methods)}
    )
