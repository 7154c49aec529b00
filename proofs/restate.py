"""Write the stored Lean theorems again, from the certificates in this folder: ``make -C proofs theorems``."""

from itertools import pairwise
from pathlib import Path

import factored as ff
from factored.lean import export

FOLDER = Path(__file__).parent
CHAIN_LENGTH = 40
CONFLICTS = 1_000_000


def chain() -> ff.Certificate:
    """Return the wide example: each bit is the one before it, flipped by noise that is orthogonal to that."""
    bits = [f"X{number}" for number in range(1, CHAIN_LENGTH + 1)]
    links = {f"N{number}": pair for number, pair in enumerate(pairwise(bits), 2)}
    database = ff.Database(
        {bit: [0, 1] for bit in bits},
        {noise: f"{earlier} ^ {later}" for noise, (earlier, later) in links.items()},
        orthogonal=[f"{earlier} _|_ {noise}" for noise, (earlier, _) in links.items()],
        nonconstant=list(links),
    )
    return ff.ask(database, f"{bits[0]} before {bits[-1]}", conflicts=CONFLICTS).certificate


def main() -> None:
    stored = {path.stem: ff.Certificate.load(path) for path in sorted(FOLDER.glob("*.json"))}
    for title, certificate in (stored | {"chain": chain()}).items():
        name = title.title().replace("-", "")
        theorems = export(certificate, name=name, compiled=False)
        theorems.save(FOLDER / "lean" / "Theorems" / f"{name}.lean")
        print(theorems)


if __name__ == "__main__":
    main()
