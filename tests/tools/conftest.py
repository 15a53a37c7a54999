# SPDX-License-Identifier: BSD-3-Clause

import pytest


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setenv("CNA_CACHE", str(folder))
    return folder
