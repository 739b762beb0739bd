import pytest
from hypothesis import settings

from tests.loopback import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def site():
    with Site() as served:
        yield served


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of test ids: gzip's hold the time, and every worker must collect the same ids."""
    return argname if isinstance(val, bytes) else None
