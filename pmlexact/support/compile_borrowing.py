"""Leaves reference counting out of compiled functions that only work on their callers' arrays.

numba counts a reference to every array of a named tuple each time the tuple is touched. That is
most of the code of a small function, and LLVM spends long on removing only part of it. If a
function makes no array and returns none, its caller keeps all its arrays alive, so none is needed.
"""

from typing import Any

from numba.core import ir, types
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.runtime.context import NRTContext

_REGROUPING = {"build_tuple", "cast", "exhaust_iter", "getiter", "iternext", "pair_first", "null"}
_STORES = (ir.SetItem, ir.StaticSetItem, ir.SetAttr)


@register_pass(mutates_CFG=False, analysis_only=True)
class SkipCountingIfBorrowed(AnalysisPass):
    _name = "pmlexact_skip_counting_if_borrowed"

    def __init__(self) -> None:
        AnalysisPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        if _Ownership(state).only_borrows():
            context = state.targetctx = state.targetctx.subtarget()
            context.nrt = _Uncounted(context, state.func_id.unique_name)
        return False


class _Uncounted(NRTContext):
    """Counts only in the helpers that numba compiles on the way, which others may reuse."""

    def __init__(self, context: Any, module_name: str) -> None:
        super().__init__(context, context.enable_nrt)
        self._module_name = module_name

    def incref(self, builder: Any, kind: Any, value: Any) -> None:
        if builder.module.name != self._module_name:
            super().incref(builder, kind, value)

    def decref(self, builder: Any, kind: Any, value: Any) -> None:
        if builder.module.name != self._module_name:
            super().decref(builder, kind, value)


class _Ownership:
    """Reads a typed function. Whatever is not known to borrow is taken to own."""

    def __init__(self, state: Any) -> None:
        self._state = state

    def only_borrows(self) -> bool:
        state = self._state
        if state.func_id.is_generator or self._is_counted(state.return_type):
            return False
        blocks = state.func_ir.blocks.values()
        return all(self._borrows(statement) for block in blocks for statement in block.body)

    def _borrows(self, statement: Any) -> bool:
        if isinstance(statement, _STORES):
            return not self._is_counted(self._type(statement.value))
        if isinstance(statement, ir.Assign):
            kind, value = self._type(statement.target), statement.value
            if not self._is_counted(kind) or isinstance(value, ir.Var):
                return True
            return self._is_view(value) if isinstance(value, ir.Expr) else self._is_plain(kind)
        return not isinstance(statement, ir.DynamicRaise | ir.DynamicTryRaise)

    def _is_view(self, value: Any) -> bool:
        if value.op == "getattr":
            of_tuple = isinstance(self._type(value.value), types.BaseTuple)
            return of_tuple or value.attr in ("T", "flat", "fill", "max", "min", "sum")
        if value.op == "static_getitem":
            return True
        if value.op == "getitem":  # an array as the index makes a copy
            return not self._is_counted(self._type(value.index))
        if value.op == "call":
            called = self._type(value.func)
            iterates = getattr(called, "typing_key", None) in (enumerate, zip)
            return iterates or isinstance(called, types.NamedTupleClass)
        return value.op in _REGROUPING

    def _is_plain(self, kind: Any) -> bool:
        """Arrays and tuples of them. Unlike a list, they cannot take or drop a reference."""
        if isinstance(kind, types.BaseTuple):
            return all(map(self._is_plain, kind))
        return isinstance(kind, types.Array) or not self._is_counted(kind)

    def _is_counted(self, kind: Any) -> bool:
        return bool(self._state.targetctx.data_model_manager[kind].contains_nrt_meminfo())

    def _type(self, variable: Any) -> Any:
        return self._state.typemap[variable.name]
