"""Orthogonality databases and their TOML files."""

import copy
import re
import tomllib
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from factored.base.claim import Claim, Relation, parse_orthogonality
from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.files import PathLike, read_text, write_text
from factored.base.html import Cells, Displayable, Parts, abridged
from factored.base.statement import quoted
from factored.base.text import counted
from factored.databases.column import spelled
from factored.databases.derived import derive, saved_form
from factored.databases.expression import Expression
from factored.databases.language import Language
from factored.databases.model import Model
from factored.databases.networks.model import NetworkModel
from factored.databases.space import SampleSpace, listed
from factored.lattice.count import roughly
from factored.lattice.partition import Partition

__all__ = ["FORMAT", "MAX_FILE_BYTES", "MAX_OCCURRING", "MAX_VARIABLES", "Database", "load_database"]

FORMAT = 1
MAX_FILE_BYTES = 2**27
MAX_VARIABLES = 5000
MAX_OCCURRING = 4096
"""The most outcomes of which ``all_outcomes_occur`` may speak."""

Rules: TypeAlias = Iterable[str | Claim | Mapping[str, str]]

_SECTIONS = {
    "space": ("outcomes", "where"),
    "rules": ("orthogonal", "not_orthogonal", "nonconstant", "all_outcomes_occur"),
}


class Database(Displayable):
    """A sample space, named variables on it, and rules about which of them are orthogonal.

    Parameters
    ----------
    variables
        The values of each variable, or how many. The sample space is their product, last variable fastest.
    derived
        Further variables, each an expression, a function of the variables, a list with one label for each
        outcome, ``{"blocks": [...]}`` or a `Partition` of the outcomes.
    orthogonal, not_orthogonal
        Rules such as ``"X _|_ Y, Z | W"``, a `Claim`, or ``{"rule": ..., "note": ...}``.
    outcomes
        A bare sample space, in place of `variables`.
    where
        An expression that outcomes must satisfy.
    nonconstant
        Names, or ``"all"``: short for the rules that each is not orthogonal to itself.
    all_outcomes_occur
        Short for the rules that models reach every outcome.
    meta
        Anything else to keep in the file.

    Examples
    --------
    >>> db = Database({"X": [0, 1], "Y": [0, 1]}, {"V": "X ^ Y"}, ["X _|_ V"], ["V _|_ V"])
    >>> [str(rule) for rule in db.rules]
    ['X ⊥ V', 'V not ⊥ V']
    >>> print(db["V"])
    {{(0, 0), (1, 1)}, {(0, 1), (1, 0)}}
    """

    def __init__(
        self,
        variables: Mapping[str, Iterable[Hashable] | int] | None = None,
        derived: Mapping[str, Any] | None = None,
        orthogonal: Rules = (),
        not_orthogonal: Rules = (),
        *,
        outcomes: Iterable[Hashable] | None = None,
        where: str | None = None,
        nonconstant: Iterable[str] | str = (),
        all_outcomes_occur: bool = False,
        meta: Mapping[str, Any] | None = None,
    ) -> None:
        variables, derived = _table(variables, "[variables]"), _table(derived, "[derived]")
        if len(variables) + len(derived) > MAX_VARIABLES:
            raise LimitError(f"the variables are past the limit of {MAX_VARIABLES:,}")
        space = SampleSpace(variables, outcomes, where)
        declared = {} if space.is_bare else {name: space.coordinate(name) for name in space.domains}
        self.language = Language(space, declared | derive(space, derived))
        self.meta = copy.deepcopy(_table(meta, "[meta]"))
        self._expressions = {name: text if isinstance(text, str) else None for name, text in derived.items()}
        self._stated = [
            *self._read_rules("orthogonal", orthogonal, Relation.ORTHOGONAL),
            *self._read_rules("not_orthogonal", not_orthogonal, Relation.NOT_ORTHOGONAL),
        ]
        with located("[rules] nonconstant"):
            if isinstance(nonconstant, str):
                nonconstant = self.names if nonconstant.lower() == "all" else [nonconstant]
            self._nonconstant = listed(nonconstant, 'a list of names, or "all"')
            shorthand = [
                self.language.pair(name, name, Relation.NOT_ORTHOGONAL) for name in self._nonconstant
            ]
        with located("[rules] all_outcomes_occur"):
            if not isinstance(all_outcomes_occur, bool):
                raise InputError(f"expected true or false, not {all_outcomes_occur!r}")
            self._all_outcomes_occur = all_outcomes_occur
            if all_outcomes_occur:
                shorthand += self._occurrences()
        self.rules: tuple[Claim, ...] = tuple(dict.fromkeys([*self._stated, *shorthand]))
        """Each rule once, with the shorthand spelled out."""

    def _occurrences(self) -> list[Claim]:
        whole = self.language.whole
        if (size := whole.space.size) > MAX_OCCURRING:
            raise LimitError(f"{size:,} outcomes are past its limit of {MAX_OCCURRING:,}")
        return list(map(whole.occurrence, range(size))) if size > 1 else []

    def _read_rules(self, key: str, entries: Rules, relation: Relation) -> list[Claim]:
        rules = []
        with located(f"[rules] {key}"):
            several = [entries] if isinstance(entries, str | Claim) else listed(entries, "a list of rules")
        try:
            for entry in several:
                rules.append(self.language.checked(_rule(entry, relation)))
        except InputError:
            with located(f"[rules] {key}, rule {len(rules) + 1} {entry!r:.200}"):
                raise
        return rules

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the variables, declared and then derived."""
        return self.language.names

    @property
    def outcomes(self) -> tuple[Any, ...]:
        """The sample space, in the order of the outcomes' numbers. Listing it is refused past 2^20."""
        return self.language.whole.space.ground.as_tuple

    def __getitem__(self, name: str) -> Partition:
        """Return a named variable as a partition of the outcomes."""
        self.language.variable(name)
        return Partition.from_labels(self.language.whole.column(name).codes, self.outcomes)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self.language.variables

    def violations(self, model: Model | NetworkModel) -> list[Claim]:
        """Return the rules that are false in `model`. It is a model of the database if there are none."""
        if isinstance(model, NetworkModel):
            return model.bound(self.language).violations(self.rules)
        if not isinstance(model, Model):
            raise InputError(
                f"expected a Model(factored_set, outcomes) or a NetworkModel, not {type(model).__name__}"
            )
        return model.on_grid(self.language).violations(self.rules)

    def meanings(self, names: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Yield some variables, and all that they are defined by, each with its values or its definition."""
        wanted: set[str] = set()
        pending = list(set(names))
        while pending:
            if (name := pending.pop()) not in wanted and name in self:
                wanted.add(name)
                text = self._expressions.get(name)
                pending += Expression(text).names if text else self.language.variable(name).scope
        for name in filter(wanted.__contains__, self.names):
            yield quoted(name), self._meaning(name)

    def _meaning(self, name: str) -> str:
        variable = self.language.variables[name]
        if name not in self._expressions:
            return f"takes the values {', '.join(map(spelled, variable.values))}"
        if text := self._expressions[name]:
            return f"is {text}"
        outcomes = self.language.space.outcomes(variable.scope)
        column = outcomes.column(variable)
        cases = (
            f"{spelled(column.at(number))} at {outcomes.describe(number)}" for number in range(outcomes.size)
        )
        return f"is {'; '.join(cases)}" if variable.scope else f"is always {spelled(column.at(0))}"

    def with_rules(self, rules: Iterable[Claim | str]) -> "Database":
        """Return the database with the same variables and these rules: its own, or text as `ask` reads it."""
        known = {rule.text: rule for rule in self.rules}
        claims = [
            known.get(str(rule)) or self.language.checked(self.language.question(rule)) for rule in rules
        ]
        for claim in claims:
            if not claim.relation.is_orthogonality and claim.relation is not Relation.OCCURS:
                raise InputError(f"{claim.text!r} is no rule: rules speak of orthogonality")
        other = copy.copy(self)
        other.rules = tuple(dict.fromkeys(claims))
        other._stated = [rule for rule in other.rules if rule.relation.is_orthogonality]
        other._nonconstant = []
        occurring = len(other.rules) - len(other._stated)
        other._all_outcomes_occur = occurring > 0 and occurring == self.language.whole.space.size
        if occurring and not other._all_outcomes_occur:
            raise InputError("the rules of all_outcomes_occur can only be kept all together")
        return other

    def to_dict(self) -> dict[str, Any]:
        """Return the database as the plain data of its file."""
        space = self.language.space
        domains = {name: list(values) for name, values in space.domains.items()}
        bare = {"outcomes": domains.popitem()[1]} if space.is_bare else {}
        rules: dict[str, Any] = {"orthogonal": [], "not_orthogonal": []}
        for rule in self._stated:
            is_orthogonal = rule.relation is Relation.ORTHOGONAL
            entry = rule.as_rule if rule.note is None else {"rule": rule.as_rule, "note": rule.note}
            rules["orthogonal" if is_orthogonal else "not_orthogonal"].append(entry)
        rules |= {"nonconstant": list(self._nonconstant), "all_outcomes_occur": self._all_outcomes_occur}
        document = {
            "format": FORMAT,
            "meta": copy.deepcopy(self.meta),
            "variables": domains,
            "space": bare | ({} if space.where is None else {"where": space.where}),
            "derived": {
                name: saved_form(space, text, self.language.variables[name])
                for name, text in self._expressions.items()
            },
            "rules": {key: value for key, value in rules.items() if value},
        }
        return {key: value for key, value in document.items() if value}

    @staticmethod
    def from_dict(document: Mapping[str, Any]) -> "Database":
        """Return the database that the plain data of a file describes."""
        document = _table(document, "the database")
        for key, version in document.items():
            if str(key).lower() == "format" and version != FORMAT:
                raise InputError(
                    f"format {version!r} is unknown; this version of factored reads format {FORMAT}"
                )
        known = ("variables", "derived", "space", "rules", "meta", "format")
        sections = _keys(document, known, kind="section")
        sections.pop("format", None)
        for section, keys in _SECTIONS.items():
            entries = _table(sections.pop(section, None), f"[{section}]")
            with located(f"[{section}]"):
                sections |= _keys(entries, keys)
        return Database(**sections)

    def save(self, path: PathLike) -> None:
        """Write the database as a TOML file, atomically."""
        import tomli_w

        try:
            text = tomli_w.dumps(self.to_dict())
        except TypeError as error:
            raise InputError(f"{path}: [meta]: {error}") from None
        write_text(path, text)

    def _outcome_count(self) -> str:
        space = self.language.space
        if self.language.is_listable and space.filters:
            return counted(self.language.whole.space.size, "outcome")
        count = space.count(space.domains)
        return f"{'at most ' if space.filters else ''}{roughly(count)} outcome{'' if count == 1 else 's'}"

    def __repr__(self) -> str:
        names, rules = counted(len(self.names), "variable"), counted(len(self.rules), "rule")
        return f"<Database of {names}, {self._outcome_count()}, {rules}>"

    def _parts(self) -> Parts:
        variables = [
            (name, abridged(variable.values, spelled), self._expressions.get(name) or "")
            for name, variable in self.language.variables.items()
        ]
        yield f"A database on {self._outcome_count()}" + (
            f", where {where}" if (where := self.language.space.where) else ""
        )
        yield Cells(["variable", "values", "defined as"], variables)
        if self.rules:
            columns = 2 if any(rule.note for rule in self.rules) else 1
            rows = [(rule, rule.note or "")[:columns] for rule in self.rules]
            yield from ("", Cells(["rule", "note"][:columns], rows))


def load_database(path: PathLike) -> Database:
    """Read a database from a TOML file.

    Raises
    ------
    InputError
        With one line that names the file, the entry and the cause.
    """
    text = read_text(path, max_bytes=MAX_FILE_BYTES)
    with located(path):
        try:
            return Database.from_dict(_parse(text))
        except RecursionError:
            raise LimitError("the file nests too deeply") from None


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        shown = ""
        # The text at the fault shows what cannot be seen in an editor, such as a no-break space.
        if place := re.search(r"at line (\d+), column (\d+)\)$", str(error)):
            line, column = text.split("\n")[int(place[1]) - 1], int(place[2])
            shown = f": {line[max(column - 40, 0) : column + 40]!r}"
        raise InputError(f"not valid TOML: {error}{shown}") from None


def _rule(entry: Any, relation: Relation) -> Claim:
    """Return an entry of the list of rules with this relation."""
    if isinstance(entry, Claim):
        if not entry.relation.is_orthogonality:
            raise InputError("it is no rule: rules speak of orthogonality")
        if entry.relation is Relation.NOT_ORTHOGONAL and relation is Relation.ORTHOGONAL:
            raise InputError("it denies an orthogonality, and belongs under not_orthogonal")
        return Claim(entry.left, relation, entry.right, entry.given, entry.conditions, entry.note)
    if isinstance(entry, str) or not isinstance(entry, Mapping):
        return parse_orthogonality(entry, relation)
    fields = _keys(entry, ("rule", "note"))
    if not isinstance(note := fields.get("note"), str | None):
        raise InputError(f"a note is text, not {note!r}")
    if "rule" not in fields:
        raise InputError("the key 'rule' is missing")
    return replace(parse_orthogonality(fields["rule"], relation), note=note)


def _table(table: Any, place: str) -> dict[str, Any]:
    if not isinstance(table, Mapping | None):
        raise InputError(f"{place}: expected a table of keys and values, not {table!r:.80}")
    return dict(table or {})


def _keys(table: Mapping[str, Any], known: tuple[str, ...], kind: str = "key") -> dict[str, Any]:
    """Return a table with its keys in lower case, refusing unknown and repeated ones."""
    found: dict[str, Any] = {}
    for key, value in table.items():
        if (lower := str(key).lower()) not in known:
            raise unknown_name(kind, key, known)
        if lower in found:
            raise InputError(f"the {kind} {lower!r} is given twice")
        found[lower] = value
    return found
