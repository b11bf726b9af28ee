import pickle
from traceback import format_exception_only

import pytest

import pmlexact


@pytest.mark.parametrize(
    "name", ["InputError", "LimitError", "UndecidedError", "FalseCertificateError"]
)
def test_an_error_shows_and_travels_under_its_public_name(name):
    error = getattr(pmlexact, name)("the cause")
    assert format_exception_only(error) == [f"pmlexact.{name}: the cause\n"]
    assert type(pickle.loads(pickle.dumps(error))) is type(error)
