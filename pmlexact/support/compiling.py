"""Inner loops in machine code: `@compiled` if Python calls them, `@inner` if only such code does.

Arithmetic is strict IEEE, with no fast-math and no fused operations. As in numpy, nothing raises
on division by zero: floats give inf or nan, and integers give 0. Indices are not checked.

Left alone, numba optimises each function and emits its machine code, and does both again inside
every caller. Here a callee is only translated. That work is done once, for the whole of a function
that Python calls, and only that function is cached.
"""

import dis
import logging
import multiprocessing
import time
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from llvmlite.binding import Linkage
from numba.core import codegen, compiler, config, registry, typed_passes, types
from numba.core.compiler_lock import global_compiler_lock

from pmlexact.support.compile_borrowing import SkipCountingIfBorrowed
from pmlexact.support.compile_cache import CodeCache
from pmlexact.support.garbage import collector_paused
from pmlexact.support.stopping import discount_compiling

Function = TypeVar("Function", bound=Callable[..., Any])

NOTICE = "Compiling for this machine, which takes some seconds; later runs reuse the result."

# The same for both kinds of function, as numba compiles its own library once for each set.
_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "fastmath": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def compiled(function: Function) -> Function:
    """The function in machine code, which is cached on disk and runs without the GIL."""
    return function if config.DISABLE_JIT else _Entry(function)


def inner(function: Function) -> Function:
    """A function that becomes part of its compiled callers. Python runs it uncompiled."""
    return function if config.DISABLE_JIT else _Callee(function)


class _Translation(codegen.JITCodeLibrary):
    """A callee as LLVM's intermediate code, fit only to be linked into its callers."""

    has_loop = False

    def add_ir_module(self, module: Any) -> None:
        # Inlined, a loop would be vectorised and emitted again at every call, for little gain.
        for function in module.functions:
            if self.has_loop and not function.is_declaration and function.linkage == "":
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Program(codegen.JITCodeLibrary):
    """An entry with all its callees."""

    def _optimize_final_module(self) -> None:
        # Once a callee is private, LLVM stops passing it the fields that it does not read.
        for function in self._final_module.functions:
            is_callee = function.linkage == Linkage.linkonce_odr and function.name[:3] == "_ZN"
            if is_callee and not function.is_declaration:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _Compiler(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        state = self.state
        if state.library is None:
            state.library = _Program(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        [pipeline] = super().define_pipelines()
        pipeline.add_pass_after(SkipCountingIfBorrowed, typed_passes.AnnotateTypes)
        pipeline.finalize()
        return [pipeline]


class _CalleeCompiler(_Compiler):
    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.flags = state.flags.copy()
        state.flags.no_compile = state.flags.no_cpython_wrapper = True
        state.library = _Translation(state.targetctx.codegen(), state.func_id.func_qualname)
        steps = dis.get_instructions(state.func_id.code)
        state.library.has_loop = any("JUMP_BACKWARD" in step.opname for step in steps)
        return super().define_pipelines()


class _Callee(registry.CPUDispatcher):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, {}, dict(_OPTIONS), _CalleeCompiler)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.py_func(*arguments, **named)

    def get_call_template(self, arguments: Any, named: Any) -> Any:
        # numba would compile f(x, 0) and f(x, 1) apart.
        general = {name: types.unliteral(kind) for name, kind in named.items()}
        return super().get_call_template(tuple(map(types.unliteral, arguments)), general)

    def add_overload(self, result: Any) -> None:
        # With no machine code to point to, any object serves as the key by which callers link.
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result


class _Entry(registry.CPUDispatcher):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._as_callee = _Callee(function)
        super().__init__(function, {}, dict(_OPTIONS), _Compiler)
        self._cache = CodeCache(function, on_miss=_announce)

    @property
    def _numba_type_(self) -> Any:
        """What compiled callers see. So one entry is never compiled inside another."""
        return self._as_callee._numba_type_

    def __reduce__(self) -> str:
        return self.__qualname__

    def compile(self, signature: Any) -> Any:
        # Timed inside the lock, so that threads which wait for it do not count the time again.
        with global_compiler_lock, collector_paused():
            started = time.monotonic()
            try:
                return super().compile(signature)
            finally:
                discount_compiling(time.monotonic() - started)

    def add_overload(self, result: Any) -> None:
        # A callee needs its environment to print, and numba sets that only with machine code.
        for environment in result.referenced_envs or result._find_referenced_environments():
            result.library.codegen.set_env(environment.env_name, environment)
        super().add_overload(result)


@cache
def _announce() -> None:
    # The first worker of a pool speaks for all. Unless logging is set up, this goes to stderr.
    if not multiprocessing.parent_process() or multiprocessing.current_process().name[-2:] == "-1":
        logging.getLogger("pmlexact").warning(NOTICE)
