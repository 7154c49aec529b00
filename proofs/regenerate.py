"""Write the certificate of each theorem in this folder: ``python proofs/regenerate.py``."""

from pathlib import Path

import factored as ff
from factored.gallery import database

FOLDER = Path(__file__).parent
CONFLICTS = 1_000_000


def new_theorem(rules: ff.Database) -> ff.Certificate:
    """Return the proof of X before Y, with a model that shows it to be no instance of Example 1."""
    conclusion, premise = ff.ask_many(rules, ["X before Y", "X _|_ XY"], conflicts=CONFLICTS)
    if (conclusion.verdict, premise.verdict) != ("proved", "refuted"):
        raise SystemExit(f"no new theorem: {conclusion!r}, {premise!r}")
    refutation = {key: premise.certificate.data[key] for key in ("models", "refuted")}
    return ff.Certificate(conclusion.certificate.to_dict() | refutation)


def main(target: Path = FOLDER) -> None:
    paper = {
        name: ff.infer(database(name), conflicts=CONFLICTS).certificate for name in ("two-bits", "three-bits")
    }
    new = {path.stem: new_theorem(ff.load_database(path)) for path in sorted(FOLDER.glob("*.toml"))}
    for name, certificate in (paper | new).items():
        checked = ff.verify(certificate)
        certificate.save(target / f"{name}.json")
        print(f"{name}.json: {checked.steps} steps prove {', '.join(checked.proved)}")


if __name__ == "__main__":
    main()
