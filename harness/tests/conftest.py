import contextlib

import pytest

pytest.register_assert_rewrite("workspace")

from workspace import Workspace  # noqa: E402


@pytest.fixture
def workspace(tmp_path):
    """An empty folder for one test."""
    with Workspace(tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def new_workspace(tmp_path_factory):
    """Makes workspaces for module-scoped fixtures, whose one run serves many tests."""
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(Workspace(tmp_path_factory.mktemp("workspace")))
