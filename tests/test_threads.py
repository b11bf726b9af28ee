"""Threads give the serial results, and neither depend on nor change the host's settings."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random

import flint
import mpmath
import numpy as np
import pytest

from pmlexact import Distribution, Profile, decimal, pml, profile_probability, verify
from pmlexact.estimation import Entropy, Risk, best_polynomial, estimators, pml_plugin, zipf
from pmlexact.estimation.remez import best_approximation
from pmlexact.support.caching import cached_property

THREADS = 8
PATIENCE = 120  # seconds after which the threads are taken to be deadlocked


def solved(text, max_support=None):
    solution = pml(Profile.parse(text), max_support)
    return solution.to_json(40), decimal(solution.distribution.renyi_entropy(2), 40)


def verified(text):
    return verify(pml(Profile.parse(text)).certificate).to_json(30)


def risk(make_estimator, size, n):
    found = Risk(zipf(size), n, make_estimator(Entropy(), size))
    figures = found.bias, found.mean_squared_error, found.failure_probability("1/4").upper
    return [decimal(figure, 40) for figure in figures]


def radicals():
    distribution = Distribution(["sqrt(2)/4", "sqrt(3)/4"], "1 - sqrt(2)/4 - sqrt(3)/4")
    return decimal(profile_probability([3, 2, 1], distribution), 40)


JOBS = [
    (solved, "6,2,1"),
    (solved, "5,3,2,1,1", 6),
    (solved, "40,3,1,1,1"),
    (solved, "20,9,4,2,1^3"),
    (verified, "4,2,1"),
    (verified, "3,1,1"),
    (verified, "2,1,1"),
    (risk, best_polynomial, 30, 12),
    (risk, best_polynomial, 7, 20),
    (risk, pml_plugin, 4, 8),
    (radicals,),
]


def run(job):
    best_approximation.cache_clear()
    estimators._solve.cache_clear()
    return job[0](*job[1:])


@pytest.fixture(scope="module")
def serial():
    return {job: run(job) for job in JOBS}


def settings():
    context = flint.ctx
    return context.prec, context.cap, context.pretty, mpmath.mp.prec, np.geterr()


@contextmanager
def awkward_host():
    context = flint.ctx
    before, interval = (context.prec, context.cap, context.pretty), sys.getswitchinterval()
    context.prec, context.cap, context.pretty = 2, 1, False
    sys.setswitchinterval(1e-5)
    try:
        with mpmath.workprec(5), np.errstate(all="raise"):
            yield
    finally:
        context.prec, context.cap, context.pretty = before
        sys.setswitchinterval(interval)


def test_eight_threads_give_the_serial_results(serial):
    jobs = Random(8).sample(JOBS * 3, 3 * len(JOBS))

    def run_strictly(job):
        with np.errstate(all="raise"):  # each thread has numpy settings of its own
            result = run(job)
            assert set(np.geterr().values()) == {"raise"}
        return result

    with awkward_host():
        before, pool = settings(), ThreadPoolExecutor(THREADS)
        results = list(pool.map(run_strictly, jobs, timeout=PATIENCE))
        pool.shutdown()
        assert settings() == before
    assert results == [serial[job] for job in jobs]


def test_a_cached_property_does_not_make_other_objects_wait():
    both_inside = threading.Barrier(2, timeout=10)

    class Slow:
        @cached_property
        def place(self):
            return both_inside.wait()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda slow: slow.place, [Slow(), Slow()])) == [0, 1]
