import pytest
import torch


@pytest.fixture(autouse=True, scope="package")
def one_thread():
    """The models are tiny, and the tests run side by side."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
