"""Counting and drawing the partitions of one set, by throwing its elements into urns.

There are k^n ways to throw n elements into k urns, and a partition with b blocks comes from
k (k - 1) ... (k - b + 1) of them. Sums over k so give the counts in about n operations on long integers,
where the recurrence of `growth` takes n^2. A throw into a well-chosen number of urns is a uniform partition.

References
----------
Rota, "The number of partitions of a set", American Mathematical Monthly 71 (1964).
Stam, "Generation of a random partition of a finite set by an urn model", J. Combin. Theory A 35 (1983).
"""

import bisect
import math
import random
from collections.abc import Iterator
from functools import lru_cache

__all__ = ["bell", "stirling", "throw", "throw_with_blocks"]


@lru_cache(maxsize=64)
def bell(size: int) -> int:
    """Return the number of partitions of `size` elements.

    By Dobinski's formula it is the sum of k^n / k! over the sum of 1 / k!. Once a term k^n / k! past k = n
    is below 1/100, the rest of either sum moves the ratio by far less than 1/2, so rounding is exact.

    Examples
    --------
    >>> [bell(size) for size in range(7)]
    [1, 1, 2, 5, 15, 52, 203]
    """
    last = size + 1
    while size * math.log(last) - math.lgamma(last + 1) > -math.log(100):
        last += 1
    throws = weights = 0  # Both sums so far, times k!.
    for urns, power in enumerate(_powers(last, size)):
        throws, weights = throws * urns + power, weights * urns + 1
    return (2 * throws + weights) // (2 * weights)


def stirling(size: int, blocks: int) -> int:
    """Return the number of partitions of `size` elements into `blocks` blocks.

    The throws that leave no urn empty are counted by inclusion and exclusion.

    Examples
    --------
    >>> [stirling(4, blocks) for blocks in range(6)]
    [0, 1, 7, 6, 1, 0]
    """
    onto, choices = 0, 1
    for urns, power in enumerate(_powers(blocks, size)):
        onto = choices * power - onto
        choices = choices * (blocks - urns) // (urns + 1)
    return onto // math.factorial(blocks)


def _powers(last: int, exponent: int) -> Iterator[int]:
    """Yield k^exponent for k from 0 to `last`. That of an even k is only a shift of an earlier one."""
    powers = [0**exponent]
    yield powers[0]
    for base in range(1, last + 1):
        powers.append(base**exponent if base % 2 else powers[base // 2] << exponent)
        yield powers[-1]


def throw(size: int, generator: random.Random) -> list[int]:
    """Return an urn for each element, so that every partition is exactly as likely as any other.

    The number of urns k is drawn with weight k^n times the number of permutations of n things that fix k.
    The weights of the throws that give one partition then add up to n!, whatever its number of blocks.
    """
    ticket = generator.randrange(math.factorial(size) * bell(size))
    for urns in _likeliest_first(size):
        ticket -= _weight(size, urns)
        if ticket < 0:
            break
    return [generator.randrange(urns) for _ in range(size)]


@lru_cache(maxsize=8)
def _likeliest_first(size: int) -> list[int]:
    """Return the numbers of urns, in an order in which a draw seldom needs many of their weights."""
    mode = max(range(1, size + 1), key=lambda urns: size * math.log(urns) - math.lgamma(urns + 1), default=0)
    return sorted(range(size + 1), key=lambda urns: abs(urns - mode))


@lru_cache(maxsize=256)
def _weight(size: int, urns: int) -> int:
    moved = size - urns
    derangements = _derangements(size)[moved]
    return int(math.comb(size, urns) * derangements * urns**size)


@lru_cache(maxsize=1)
def _derangements(most: int) -> list[int]:
    """Return, for up to `most` things, the number of permutations that fix none."""
    counts = [1]
    for things in range(1, most + 1):
        counts.append(things * counts[-1] + (-1) ** things)
    return counts


def throw_with_blocks(size: int, blocks: int, generator: random.Random) -> list[int]:
    """Return an urn for each element, so that every partition into `blocks` blocks is as likely as any other.

    Any number of urns would do, by throwing until just so many are used. With the number at which that is
    the mean, it takes about the square root of `size` throws at worst.
    """

    def mean_used(urns: int) -> float:
        return urns * (1 - (1 - 1 / urns) ** size)

    options = range(blocks, blocks + size**2 + 1)
    urns = options[bisect.bisect_left(options, blocks - 1 / 2, key=mean_used)]
    while True:
        thrown = [generator.randrange(urns) for _ in range(size)]
        if len(set(thrown)) == blocks:
            return thrown
