import pytest

from tests import fake_yahoo


@pytest.fixture
def server(monkeypatch, tmp_path):
    return fake_yahoo.install(monkeypatch, tmp_path)
