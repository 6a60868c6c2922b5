import pytest

from emberwatch.rating.forecast.training import train_forecast
from tests.forecast.weather import SPLIT, STATION, simulate


@pytest.fixture(scope="session")
def record():
    return simulate()


@pytest.fixture(scope="session")
def model(record):
    return train_forecast(record, STATION, until=SPLIT)


@pytest.fixture(scope="session")
def saved(tmp_path_factory, record, model):
    """A folder with ridge.csv and forecast.ember."""
    folder = tmp_path_factory.mktemp("forecast")
    record.write_csv(folder / "ridge.csv")
    model.save(folder / "forecast.ember")
    return folder
