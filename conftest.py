import curl_cffi
import platformdirs
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has a folder and user folders of its own, and yfinance's transport reaches no host."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_: tmp_path / "user-cache")
    monkeypatch.setattr(platformdirs, "user_data_path", lambda *_: tmp_path / "user-data")
    monkeypatch.setattr(curl_cffi.Curl, "perform", lambda *_, **__: pytest.fail("a test reached for the network"))
