"""Finds each linked figure on the site, and holds it to the list of runs that it opens."""

import json
import re
from collections import defaultdict
from html import unescape
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

from tests.support import rows
from tests.web.support import words


class Figure(NamedTuple):
    page: str
    link: str
    mean: str | None
    runs: int | None


def pages_with_figures(db, most=None):
    """Each kind of page for each suite and variant, plain and under each filter."""
    found = [(page, {}) for page in ("suites", "models", "failures")]
    for place in rows(db, "select distinct suite, variant from overall"):
        place = dict(place)
        runs = rows(db, "select * from run_details where not is_oracle order by date, run")
        runs = [run for run in runs if all(run[name] == place[name] for name in place)]

        def values(name, runs=runs):
            return list(dict.fromkeys(run[name] for run in runs if run[name]))

        days, harnesses = values("date"), values("harness")
        tags = rows(db, "select distinct suite, variant, tag from tag_scores")
        filters = [{}, {"by": "batch"}, {"by": "day"}]
        filters += [{"to": days[len(days) // 2]}, {"from": days[len(days) // 2]}] if days else []
        filters += [{"harness": harnesses[-1]}] if len(harnesses) > 1 else []
        filters += [{"tag": t["tag"]} for t in tags if t["suite"] == place["suite"]][:1]
        metrics = rows(db, "select metric from metrics where suite = ?", place["suite"])
        filters += [dict(row) for row in metrics[:most]]
        filters += [filters[-1] | own for own in filters[2:6]] if metrics else []
        pages = ("overview", "cards", "failures")
        found += [(page, place | own) for own in filters for page in pages]
        for page, name in [("model", "model"), ("model", "system"), ("card", "card")]:
            for value in values(name)[:most]:
                found += [(page, {**place, name: value, **own}) for own in filters[:: most or 1]]
        found += [("runs", place), ("judges", place)]
        for run in runs[-(most or 5) :]:
            sides = {"base": f"run:{runs[0]['run']}", "head": f"run:{run['run']}"}
            found += [
                ("run", {"run": run["run"]}),
                ("search", {"q": run["card"]}),
                ("compare", sides),
            ]
        for name in ("system", "model", "harness", "batch"):
            first, *others = values(name) or [None]
            for other in others[-(most or 3) :]:
                sides = {"base": f"{name}:{first}", "head": f"{name}:{other}"}
                found += [("compare", place | sides), ("compare", sides)][: 1 if most else 2]
    return [f"/{db.stem}/-/{page}?{urlencode(given)}" for page, given in found]


def some_of_each_page(pages, most):
    by_path = defaultdict(list)
    for page in pages:
        by_path[urlsplit(page).path].append(page)
    return [page for own in by_path.values() for page in _spread(own, most)]


def figures(page, html):
    """What a reader takes from each link to runs: a mean, a count, or both."""
    pattern = r'<a ([^>]*?)href="([^"]*(?:/-/runs\?|pages/runs-)[^"]*)"(?: title="([^"]*)")?[^>]*>'
    for before, link, title, inner in re.findall(f"{pattern}(.*?)</a>", html, re.DOTALL):
        is_mean = 'class="mean"' in before
        text = unescape(title) if is_mean and title else words(inner)
        mean = re.split(r" \(| from ", text)[0] if is_mean else None
        count = re.search(
            r"(?:\(|from )([\d,]+)" if is_mean else r"^(?:All )?([\d,]+)(?: |$)", text
        )
        if mean or count:
            yield Figure(page, unescape(link), mean, count and int(count[1].replace(",", "")))
    for data in re.findall(r'class="chart-data">(.*?)</script>', html, re.DOTALL):
        for point in (point for point in json.loads(data)["points"] if "href" in point):
            tip = point["tip"]
            mean = None if "Estimated" in tip else tip["Mean"]
            yield Figure(page, point["href"], mean, int(tip["Runs"].split()[0].replace(",", "")))


def crawl(site, pages, of_each_kind=None):
    """How many figures were checked, and those that their lists do not bear out."""
    kinds = defaultdict(dict)
    for page in pages:
        for figure in figures(page, site.html(page)):
            names = tuple(parse_qs(urlsplit(figure.link).query, keep_blank_values=True))
            kinds[urlsplit(page).path, names][figure[1:]] = figure
    chosen = [figure for kind in kinds.values() for figure in _spread(kind.values(), of_each_kind)]
    wrong = []
    for figure in chosen:
        total = words(re.search(r'id="total">(.*?)</p>', site.html(figure.link), re.DOTALL)[1])
        runs = int(total.split()[0].replace(",", ""))
        has_mean = figure.mean is None or re.search(rf"Mean {re.escape(figure.mean)}( |\.$)", total)
        if figure.runs not in (None, runs) or not has_mean:
            wrong.append((figure, total))
    return len(chosen), wrong


def _spread(items, most):
    items = list(items)
    return items if most is None else items[:: -(-len(items) // most)]
