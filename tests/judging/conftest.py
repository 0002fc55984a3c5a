import pytest

from tests.judging.support import Lab


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path)
    yield lab
    for server in lab.servers:
        server.stop()
