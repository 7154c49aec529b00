"""Reading the arguments of functions that take a factored set."""

from factored.base.errors import InputError
from factored.lattice.ground import Indices
from factored.lattice.partition import Partition
from factored.sets.factored_set import FactoredSet, Partitions

__all__ = ["block_numbers", "checked_factored_set"]


def checked_factored_set(value: object) -> FactoredSet:
    """Return `value`, refusing anything but a factored set whose points are listed."""
    if not isinstance(value, FactoredSet):
        raise InputError(f"expected a FactoredSet, not {type(value).__name__}")
    return value


def block_numbers(factored_set: FactoredSet, variable: Partitions) -> Indices:
    """Return each point's block, numbered as in the variable's own `blocks`."""
    if not isinstance(variable, Partition):
        return factored_set.labels(variable)
    order = factored_set.ground.alignment(variable.ground)
    return variable.labels if order is None else variable.labels[order]
