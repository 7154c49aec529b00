"""All four methods on one hypothesis."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from factored.abstraction.experiments.options import Distance, Options
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.methods.interventions import interchange, scrub
from factored.abstraction.methods.local import causal_abstraction, local_consistency
from factored.abstraction.report import Report
from factored.base.html import Cells, Displayable, Parts
from factored.base.progress import Progress, silent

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
            (method, report.outcome, report.shown_error, report.how, report.reason)
            for method, report in self.items()
        ]
        yield Cells(["method", "outcome", "error", "basis", "why"], rows)


def compare(
    hypothesis: Hypothesis,
    *,
    variants: bool = False,
    distance: Distance = None,
    tolerance: float | Fraction = 0,
    samples: int | None = None,
    seed: int = 0,
    confidence: float = 0.99,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Run causal abstraction, interchange, local consistency and scrubbing, each with its defaults.

    Parameters
    ----------
    variants
        Add five more rows, for the main other forms.
    distance, tolerance, samples, seed, confidence, time_limit, progress
        See `Options`. The time limit is for all methods together.

    Returns
    -------
    Comparison
        A mapping from each method's name to its report.

    Raises
    ------
    InputError
        If an option is malformed, or a function of either circuit fails.
    UndecidedError
        Past `time_limit`.

    References
    ----------
    Jenner, Garriga-Alonso and Zverev, "A comparison of causal scrubbing, causal abstractions, and related
    methods" (2023).

    Examples
    --------
    >>> from factored.gallery.hypotheses import hallucinated
    >>> {method: report.passed for method, report in compare(hallucinated()).items()}
    {'causal abstraction': False, 'interchange': True, 'local consistency': False, 'scrubbing': True}
    """
    options = Options(distance, tolerance, samples, seed, confidence, time_limit, progress)
    methods = _METHODS | _VARIANTS if variants else _METHODS
    return Comparison({name: methods[name](hypothesis, **options.keywords()) for name in sorted(methods)})
