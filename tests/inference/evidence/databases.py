"""Databases on many variables whose proofs are long chains."""

import itertools
import random

import factored as ff


def noise_network(seed, count, modulus, *, further=()):
    """Each variable is a sum of up to two earlier ones and of its own noise. All noise is orthogonal."""
    rng, names = random.Random(seed), [f"X{i}" for i in range(count)]
    derived = {}
    for i, name in enumerate(names[1:], 1):
        parents = rng.sample(names[max(0, i - 3) : i], min(i, rng.choice([1, 2])))
        terms = [*parents, name] if seed % 2 else [name, *parents]
        derived[f"N{i}"] = f"({' - '.join(terms)}) % {modulus}"
    noises = ["X0", *derived]
    orthogonal = [f"{a} _|_ {b}" for a, b in itertools.combinations(noises, 2)]
    return ff.Database(dict.fromkeys(names, modulus), derived, [*orthogonal, *further], nonconstant=noises)


def noisy_path(count, *, further=()):
    """X0, X1, ...: each is the one before it, flipped by noise that is orthogonal to that one."""
    steps = [(f"X{i - 1}", f"X{i}", f"N{i}") for i in range(1, count)]
    return ff.Database(
        {f"X{i}": 2 for i in range(count)},
        {noise: f"{earlier} ^ {later}" for earlier, later, noise in steps},
        [*(f"{earlier} _|_ {noise}" for earlier, _, noise in steps), *further],
        nonconstant=["X0", *(noise for _, _, noise in steps)],
    )
