import pytest

from appliance.store.database import open_for_writing


@pytest.fixture
def database(tmp_path):
    database = open_for_writing(tmp_path)
    database.execute("PRAGMA synchronous = OFF")
    yield database
    database.close()
