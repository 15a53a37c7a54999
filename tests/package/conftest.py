# SPDX-License-Identifier: BSD-3-Clause

import shutil
import stat

import pytest
from outside_world import install, make, run
from releasing import BUILT_FROM, make_releases

from build.paths import CHECKOUT
from checks.files import project_files


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The checkout as it is now, committed. It also holds what must not leave it."""
    folder = tmp_path_factory.mktemp("repository")
    for name in project_files():
        if name.name != ".git":
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run(["git", "init", "--quiet"], folder)
    run(["git", "add", "--all"], folder)
    run(["git", *author, "commit", "--quiet", "--no-gpg-sign", "-m", "All"], folder)
    for name in ("signing.pem", "their-tf-a/Makefile", "tools/cna/notes.py"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("untracked\n")
    return folder


@pytest.fixture(scope="session")
def wheel(repository):
    make(repository, "wheel")
    [built] = repository.glob("dist/*.whl")
    return built


@pytest.fixture(scope="session")
def installed(wheel, tmp_path_factory):
    """A new virtual environment with the wheel in it, and nothing writable."""
    venv = tmp_path_factory.mktemp("installed") / "an operator's tools"
    install(wheel, venv)
    run(["chmod", "-R", "a-w", venv], venv)
    for file in venv.glob("lib/*/site-packages/cna/**/*.*"):
        file.chmod(stat.S_IRUSR)
    yield venv
    run(["chmod", "-R", "u+w", venv], venv)


@pytest.fixture(scope="session")
def releases(repository, tmp_path_factory):
    """With the usual cache, where other suites have compiled the same."""
    checkout = tmp_path_factory.mktemp("checkout")
    run(["git", "clone", "-q", repository, checkout], checkout)
    folders, _ = make_releases(checkout)
    return folders


@pytest.fixture(params=list(BUILT_FROM))
def service(request):
    return request.param


@pytest.fixture
def release(releases, service):
    return releases[service]
