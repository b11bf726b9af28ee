"""Settings for all tests, which need nothing but Python and pip."""

import shutil

import pytest
from hypothesis import HealthCheck, settings

# Property-based tests are seeded and never timed, so a run is the same on any machine.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


def pytest_runtest_setup(item):
    if item.get_closest_marker("octave") and not shutil.which("octave-cli"):
        pytest.skip("Octave is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {report.longrepr}"
    return report
