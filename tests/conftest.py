import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def test_data():
    """The folder of public recordings and TextGrids."""
    if "COCKTAIL_TEST_DATA" not in os.environ:
        pytest.skip("COCKTAIL_TEST_DATA is not set")
    return Path(os.environ["COCKTAIL_TEST_DATA"])
