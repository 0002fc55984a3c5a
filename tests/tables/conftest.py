import pytest


@pytest.fixture(autouse=True)
def _in_a_project_folder(tmp_path, monkeypatch):
    (tmp_path / "quiz").mkdir()
    monkeypatch.chdir(tmp_path / "quiz")
