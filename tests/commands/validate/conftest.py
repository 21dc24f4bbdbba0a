import pytest

from tests.commands.validate.support import Server


@pytest.fixture
def server(serve):
    return Server(serve)


@pytest.fixture
def other_host(serve):
    return Server(serve)
