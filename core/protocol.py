"""The conventions that decide an answer."""

import re
from collections.abc import Mapping
from typing import Any, Literal, get_args

from msgspec import Struct, structs

from .errors import WordmapError
from .wording import counted, listed, quoted

Metric = Literal["cosine", "dot", "euclidean"]
Method = Literal["add", "mul", "pair-direction"]
Case = Literal["prefer-exact", "fold", "exact"]

CHOICES: dict[str, tuple[str, ...]] = {"metric": get_args(Metric), "method": get_args(Method), "case": get_args(Case)}
METHOD_NAMES = {"add": "3CosAdd", "mul": "3CosMul", "pair-direction": "PairDirection"}


class Protocol(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How a query is answered. The defaults give gensim's `most_similar`."""

    exclude_inputs: bool = True
    """The query's own words cannot be answers."""
    exclude_variants: bool = False
    """With `exclude_inputs`, their other letter cases cannot be answers either."""
    normalize: bool = True
    """Scale every word vector, input and candidate, to unit length first."""
    metric: Metric = "cosine"
    method: Method = "add"
    """`mul` and `pair-direction` are defined on cosines, so `normalize` and `metric` do not apply to them."""
    case: Case = "prefer-exact"
    """How a typed word finds its row. `fold` takes the earliest row of any case."""
    limit: int | None = None
    """Only the first N words are candidates. Inputs may lie beyond."""
    among: tuple[str, ...] | None = None
    """Only these words are candidates."""
    where: tuple[str, ...] = ()
    """Only rows with these values in a table's other columns are candidates, as in ("kind=toy",).

    One such text will do, or a dict such as {"kind": "toy"}. Values for the same column are alternatives.
    """

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise WordmapError(f"There is no {name} {getattr(self, name)!r}; use {listed(choices, last='or')}.")
        if self.limit is not None:
            if not hasattr(self.limit, "__index__") or self.limit < 0:
                raise WordmapError(f"The limit is {self.limit!r}; give a number of words, or 0 for all.")
            structs.force_setattr(self, "limit", int(self.limit) or None)
        if self.among is not None:
            if isinstance(self.among, str):
                raise WordmapError("among is one string; give a list of words.")
            structs.force_setattr(self, "among", tuple(self.among))
        if self.where != ():
            structs.force_setattr(self, "where", _conditions(self.where))

    def replace(self, **changes: Any) -> "Protocol":
        """A copy with these fields changed."""
        return Protocol(**structs.asdict(self) | changes)

    @property
    def picks_candidates(self) -> bool:
        """Whether `among` or `where` says which rows they are."""
        return self.among is not None or bool(self.where)

    @property
    def on_cosines(self) -> bool:
        """Whether candidates' lengths play no part in the ranking."""
        return self.method != "add" or self.normalize or self.metric == "cosine"

    @property
    def score_name(self) -> str:
        if self.method != "add":
            return METHOD_NAMES[self.method]
        return "distance" if self.metric == "euclidean" else self.metric

    def rule_name(self) -> str:
        if self.method != "add":
            return METHOD_NAMES[self.method]
        return f"{'unit' if self.normalize else 'raw'} vectors, {self.metric}"

    def in_data(self, has_estimated_word: bool) -> str:
        """For a column of CSV, which has no other place for a note."""
        return f"{self}; with an estimated word" if has_estimated_word else str(self)

    def __str__(self) -> str:
        barred = "inputs and their cases excluded" if self.exclude_variants else "inputs excluded"
        parts = [barred if self.exclude_inputs else "inputs allowed", self.rule_name()]
        parts += ["add"] if self.method == "add" else []
        parts += [f"case {self.case}"] if self.case != "prefer-exact" else []
        parts += [f"first {counted(self.limit, 'word')}"] if self.limit else []
        parts += [f"among {counted(len(self.among), 'word')}"] if self.among is not None else []
        parts += [f"where {' '.join(map(_shown, self.where))}"] if self.where else []
        return ", ".join(parts)


def _conditions(given: Any) -> tuple[str, ...]:
    if isinstance(given, Mapping):
        lists = {name: value if isinstance(value, list | tuple) else [value] for name, value in given.items()}
        given = [f"{name}={'' if value is None else value}" for name, values in lists.items() for value in values]
    conditions = (given,) if isinstance(given, str) else tuple(given or ())
    for condition in conditions:
        if not isinstance(condition, str) or not re.match("[^=]+=", condition):
            raise WordmapError(f"{quoted(str(condition))} is no condition; write COLUMN=VALUE, as in kind=toy.")
    return conditions


def _shown(condition: str) -> str:
    return quoted(condition) if " " in condition or not condition.isprintable() else condition


BENCHMARK = Protocol(exclude_variants=True, case="fold", limit=300_000)
"""What gensim's evaluators do."""
