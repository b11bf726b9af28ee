"""Distributions with sympy symbols in them. Nothing here loads sympy before a symbol is met."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pmlexact.numbers import shown, to_exact, to_sympy, whole_number
from pmlexact.support.errors import InputError

Levels = Iterable[tuple[Any, Any]]


def has_symbols(values: Iterable[Any]) -> bool:
    """Whether any value is a sympy expression with a symbol in it."""
    return any(getattr(value, "free_symbols", None) for value in values)


class Family:
    """A distribution with symbols for some atoms, numbers of atoms or its continuous mass.

    The constructors of `Distribution` return one when they are given a symbol, and pass their
    `from_levels` as `build`, with which `subs` makes the family's members.
    """

    def __init__(self, levels: Levels, continuous_mass: Any, build: Callable[..., Any]) -> None:
        self.levels = tuple((_expression(p), _count(count)) for p, count in levels)
        self.continuous_mass = _expression(continuous_mass)
        self._build = build
        for value in self.expressions:
            if value.is_negative:
                raise InputError(f"a probability or a number of atoms is negative: {shown(value)}")
        self._check_total()

    @classmethod
    def from_weights(cls, weights: Levels, build: Callable[..., Any]) -> "Family":
        levels = [(_expression(weight), count) for weight, count in weights]
        total = sum(weight * count for weight, count in levels)
        if total == 0:
            raise InputError("the weights sum to 0")
        return cls([(weight / total, count) for weight, count in levels], 0, build)

    @property
    def expressions(self) -> list[Any]:
        """Every probability and number of atoms, and the continuous mass."""
        return [*(value for level in self.levels for value in level), self.continuous_mass]

    @property
    def free_symbols(self) -> set[Any]:
        return set().union(*(value.free_symbols for value in self.expressions))

    @property
    def total(self) -> Any:
        return sum(p * count for p, count in self.levels) + self.continuous_mass

    def subs(self, symbol: Any, value: Any = None) -> Any:
        """Put in a value, or a mapping of them. With no symbol left, it gives a `Distribution`."""
        given = symbol if isinstance(symbol, Mapping) else {symbol: value}
        for name in given.keys() - self.free_symbols:
            raise InputError(f"{shown(name)} is not one of the sympy symbols in {shown(self)}")
        values = {name: _expression(each) for name, each in given.items()}
        levels = [(p.xreplace(values), count.xreplace(values)) for p, count in self.levels]
        return self._build(levels, self.continuous_mass.xreplace(values))

    def _check_total(self) -> None:
        """Atoms that are all plain symbols are names for unknowns, and may sum to anything."""
        masses = [p for p, _ in self.levels] + [self.continuous_mass] * bool(self.continuous_mass)
        if len(self.free_symbols) > 1 and all(mass.is_Symbol for mass in masses):
            return
        excess = self.total - 1
        if excess.as_numer_denom()[0].expand() != 0 and excess.simplify() != 0:
            raise InputError(
                f"the probabilities sum to {shown(self.total)}, not 1: give the missing "
                f"{shown(-excess)} as an atom or as continuous mass"
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and self.expressions == other.expressions

    def __hash__(self) -> int:
        return hash(tuple(self.expressions))

    def __repr__(self) -> str:
        rest = f", continuous_mass={self.continuous_mass}" if self.continuous_mass != 0 else ""
        if all(count == 1 for _, count in self.levels):
            return f"Distribution({[p for p, _ in self.levels]}{rest})"
        return f"Distribution.from_levels({list(self.levels)}{rest})"


def _expression(value: Any) -> Any:
    """Text is parsed as a number, and never run. A float stands for the decimal it prints as."""
    import sympy

    if not has_symbols([value]):
        return to_sympy(to_exact(value))
    if isinstance(value, sympy.Poly):
        value = value.as_expr()
    not_real = (sympy.I, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo)
    if not isinstance(value, sympy.Expr) or not value.is_commutative or value.has(*not_real):
        raise InputError(f"{shown(value)} is not a number or a formula for one")
    return value.xreplace({each: _expression(each) for each in value.atoms(sympy.Float)})


def _count(value: Any) -> Any:
    return _expression(value if has_symbols([value]) else whole_number(value, "a number of atoms"))
