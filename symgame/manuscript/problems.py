"""What is asked about one step, and the answer. Both are plain data, which can cross to a worker process."""

from __future__ import annotations

from dataclasses import field
from functools import cached_property

from symgame.core.records import record
from symgame.errors import Place
from symgame.manuscript.formulas.trees import Tree, keys


@record
class Fact:
    """A condition that holds at every value of its `variables` that meets its `guards`.

    Where it stands in the paper is no part of what it says, so it is left out of comparisons.
    """

    condition: Tree
    variables: tuple[Tree, ...] = ()
    guards: tuple[Tree, ...] = ()
    defines: bool = False  # it is an equation that gives its left side a meaning
    is_only_definition: bool = False  # so its left side has a value only where the guards hold
    is_local: bool = False  # it holds in one case or on one event, so not under an expectation
    is_condition: bool = False  # it is one of the step's own conditions
    kind: str = field(default="hypothesis", compare=False)  # or `definition`, `step`, `cited`, `words`, `directive`
    text: str = field(default="", compare=False)
    place: Place = field(default=Place(), compare=False)
    rests_on: frozenset[Place] = field(default=frozenset(), compare=False)  # the steps that it repeats
    caveat: str = field(default="", compare=False)  # what is taken on trust when it is used

    @cached_property
    def keys(self) -> frozenset[str]:
        """What it speaks of."""
        return keys(self.condition) - {variable.key for variable in self.variables}

    @cached_property
    def subject(self) -> str:
        """The key of what stands alone on its left side, or of the one name in it; else empty."""
        if self.condition.op in ("relation", "integer") and self.condition.args[0].op in ("name", "call"):
            return self.condition.args[0].key
        return next(iter(self.keys)) if len(self.keys) == 1 else ""


@record
class Shapes:
    """How the names of a problem are read, by their keys. All other names are numbers that may be random."""

    arrays: frozenset[str] = frozenset()  # those that need not commute
    vectors: frozenset[str] = frozenset()  # the arrays that are columns
    matrices: frozenset[str] = frozenset()  # the arrays that are surely matrices
    symmetric: frozenset[str] = frozenset()  # the matrices that equal their transposes
    finite: frozenset[str] = frozenset()  # the vectors that have finitely many entries, as a function has not
    events: frozenset[str] = frozenset()  # the heads of the names that may be events
    times: frozenset[str] = frozenset()  # the indices that count steps
    random: frozenset[str] = frozenset()  # those that are surely random
    integers: frozenset[str] = frozenset()
    fixed: frozenset[str] = frozenset()  # those that are not random
    signs: frozenset[str] = frozenset()  # the letters of independent Rademacher variables
    follow_signs: frozenset[str] = frozenset()  # the letters of the other names that may depend on them
    constrained: frozenset[str] = frozenset()  # the letters of which something is assumed, such as a bound
    declared: frozenset[str] = frozenset()  # those whose type a directive gives
    hidden: tuple[tuple[str, tuple[Tree, ...]], ...] = ()  # a key, and the names that it depends on unseen
    domains: tuple[tuple[str, Tree], ...] = ()  # a function's key, and the set that it is stated to be defined on
    is_euclidean: bool = True  # whether a norm of a vector with no subscript is the Euclidean one
    is_real: bool = True  # whether inner products are symmetric


@record
class Problem:
    """A proof uses only the `sure` facts. An alarm must survive the `possible` ones too."""

    goal: Tree
    shapes: Shapes = Shapes()
    sure: tuple[Fact, ...] = ()
    possible: tuple[Fact, ...] = ()
    may_alarm: bool = False
    has_unread_property: bool = False  # words nearby say something of its names that could make it true
    narrowed: frozenset[str] = frozenset()  # the keys of which words say more than their kind
    is_explained: bool = False  # the author gives a reason that we cannot read
    before: Tree | None = None  # the links on either side of it in its chain
    after: Tree | None = None
    other_reading: Tree | None = None  # with the body of each sum running to the end of its side
    look_alikes: tuple[tuple[Tree, Tree], ...] = ()  # a name that is introduced nowhere, and one that may be meant


@record
class Judgement:
    """`proved`, `restated`, `suspect` or `open`. `used` holds the places, in the problem, of the sure facts used."""

    status: str
    method: str = ""
    reason: str = ""
    used: tuple[int, ...] = ()
    readings: tuple[str, ...] = ()
    missing: str = ""  # LaTeX for a hypothesis under which an open step is proved
    directive: str = ""  # the line that would supply it
    edit: str = ""  # the change that mends a suspect step
    edited: str = ""  # LaTeX for the step after that change
    point: tuple[tuple[str, str], ...] = ()  # LaTeX for each quantity, with a value at which the step fails
    sides: tuple[str, ...] = ()
