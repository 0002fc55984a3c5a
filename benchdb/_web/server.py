"""Runs Datasette on one database, for this machine alone."""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from datasette.app import Datasette

from benchdb._core.errors import BenchdbError
from benchdb._store.database import open_for_reading
from benchdb._web.host.writing import allow_writing

_LOOPBACK = "127.0.0.1"
SETTINGS = {
    "sql_time_limit_ms": 10_000,
    "facet_time_limit_ms": 1_000,
    "suggest_facets": False,
    # datasette-vega draws only the rows on the page.
    "max_returned_rows": 10_000,
    # An ingest can change the answers at any moment.
    "default_cache_ttl": 0,
    "cache_size_kb": 65_536,
    "truncate_cells_html": 300,
}


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        message = f"Cannot serve on port {port}: {cause}. Choose another with --port."
        raise BenchdbError(message) from error


def serve(db: Path, listener: socket.socket, metadata: dict[str, Any] | None = None) -> None:
    """Answers requests until the process is interrupted."""
    open_for_reading(db).close()
    datasette = Datasette([str(db)], metadata=metadata, settings=SETTINGS)
    allow_writing(datasette)
    address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
    print(f"Serving {db.name} at {address} (Ctrl+C stops it)", file=sys.stderr, flush=True)
    config = uvicorn.Config(datasette.app(), log_level="warning", lifespan="on")
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run(sockets=[listener])
