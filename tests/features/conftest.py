import contextlib

import pytest
from lab import MONOS, Lab
from tolerances import pytest_assertrepr_compare  # A hook, which pytest finds by its name.


@pytest.fixture(params=MONOS, ids=[f"mono{number}" for number in range(len(MONOS))])
def lab(request, tmp_path):
    """A lab for each runtime in PERFC_TEST_MONOS."""
    with contextlib.closing(Lab(tmp_path, request.param)) as opened:
        yield opened


@pytest.fixture
def desk(tmp_path):
    """A lab with the first runtime alone, for what does not depend on the runtime."""
    with contextlib.closing(Lab(tmp_path, MONOS[0])) as opened:
        yield opened


@pytest.fixture(scope="module")
def chromium():
    from browser import Browser  # Only the tests of HTML pages need Selenium.

    with contextlib.closing(Browser()) as opened:
        yield opened


@pytest.fixture
def browser(chromium):
    """Fails the test if a page writes to the console or requests anything."""
    yield chromium
    assert chromium.complaints() == []
