"""These tests use only the command line and SQL, so they also run against an earlier release."""

from pathlib import Path

from tests.support import benchdb, rows, write


def table(path, header, lines):
    return write(Path(path), "\n".join([header, *lines, ""]))


def scores(path, values, model="heron"):
    return table(path, "model,task,score", (f"{model},q{n},{v}" for n, v in enumerate(values)))


def ingest(*arguments):
    result = benchdb("ingest", *arguments)
    assert result.exit_code == 0, result.output
    return result


def tuples(sql):
    return [tuple(row.values()) for row in rows("results.db", sql)]


def value(sql):
    ((found,),) = tuples(sql)
    return found
