"""The committed results.db is what the committed runs give."""

import shutil

import benchdb as api
from tests.release.support import ROOT, public_tables
from tests.support import rows

FROM_GIT = {"is_committed", "first_commit", "committed_at"}
NOT_ONLY_IN_HISTORY = "where is_current or id in (select card_version_id from runs)"


def test_results_db_equals_a_fresh_ingest(tmp_path):
    for name in ("cards", "runs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("benchdb.yml", "VERSIONS.lock"):
        shutil.copy(ROOT / name, tmp_path)
    summary = api.ingest(tmp_path, db=tmp_path / "results.db")
    assert (summary.added, summary.problems) == (len(list(ROOT.glob("runs/**/meta.yaml"))), ())
    for table, names in public_tables().items():
        columns = ", ".join(f'"{name}"' for name in names if name not in FROM_GIT)
        query = f"select {columns} from {table} {NOT_ONLY_IN_HISTORY * (table == 'card_versions')}"
        shipped, fresh = (rows(root / "results.db", query) for root in (ROOT, tmp_path))
        assert sorted(shipped, key=repr) == sorted(fresh, key=repr), f"{table}: run `make ingest`"
