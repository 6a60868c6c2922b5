import pytest

from emberwatch.size import train_size
from tests.size.fires import FEATURES, WITHOUT_NETWORK, simulated_fires


@pytest.fixture(scope="session")
def size_model():
    return train_size(simulated_fires(1500), "area", FEATURES, date="started", method=WITHOUT_NETWORK)


@pytest.fixture(scope="session")
def size_model_file(size_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("size") / "size.ember"
    size_model.save(path)
    return path
