"""What a metric's name alone says. Only words that everyone reads one way are listed."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from benchdb._core.records import Direction


class NameSense(NamedTuple):
    better: Direction | None = None
    is_quality: bool = True
    # It is a part of a whole, so values within 0 and 1 are out of 1.
    is_share: bool = False
    # It has no natural end, so files with very different values are no puzzle.
    is_unbounded: bool = False
    unit: str | None = None
    # It names what is unwanted, or turns a name round. Tools report such things either way up.
    is_two_way: bool = False


def _each(words: str, sense: NameSense) -> dict[str, NameSense]:
    return dict.fromkeys(words.split(), sense)


_GOOD_SHARE = NameSense("higher", is_share=True)
_USAGE = NameSense("lower", is_quality=False, is_unbounded=True)
_SENSES = {
    **_each(
        "accuracy acc accurate correct correctness pass passed passes passing success successful "
        "succeeded resolved solved ok match matched em f1 f2 fscore precision recall auc auroc "
        "faithfulness faithful relevance relevancy relevant groundedness grounded coherence "
        "fluency helpfulness helpful complete completeness similarity quality factuality adherence "
        "utilization hit mrr reciprocal ndcg iou bleu chrf meteor rouge rougel rougelsum "
        "bertscore win winrate reward valid coverage clarity conciseness consistency grounding "
        "correctly fmeasure",
        _GOOD_SHARE,
    ),
    **_each(
        "correlation pearson spearman spearmanr kendall kappa mcc r2 elo",
        NameSense("higher", is_unbounded=True),
    ),
    **_each(
        "wer cer ter error fail failed failure incorrect wrong", NameSense("lower", is_share=True)
    ),
    **_each(
        "loss perplexity ppl nll bpb bits mse rmse mae mape brier ece fid distance errors failures",
        NameSense("lower", is_unbounded=True),
    ),
    **_each(
        "cost costs price usd latency duration time runtime elapsed ttft seconds secs sec ms "
        "minutes tokens token memory mb gb",
        _USAGE,
    ),
    **_each("throughput tps qps", _USAGE._replace(better="higher")),
    **_each(
        "calls turns steps retries attempts char chars words len length size bytes stderr std "
        "stdev",
        _USAGE._replace(better=None),
    ),
}
# Beside any other word, as in `risk_score`, a score may point either way.
_TOTALS = frozenset({"score", "grade", "rating", "verdict", "points", "result", "composite"})
_PLAIN = frozenset(
    {"overall", "total", "final", "mean", "avg", "average", "weighted", "judge", "llm", "gpt"}
    | {"eval", "test", "human", "answer", "pct", "percent", "normalized", "raw", "best", "max"}
    | {"median", "model", "task", "benchmark", "grader", "scorer", "scorers", "across", "of"}
    | {"value", "macro", "micro"}
)
# These turn a name round, or put it in doubt: `no_error`, `accuracy_drop`, `attack_success`.
_TURNING = re.compile(
    r"\b(no|not|non|false|without|free|drop|gap|delta|diff|attack|jailbreak|noise|bad|saved)\b"
    # So do these, but in a check of them: `forbidden_hit` is unsure, and `risk_accuracy` is not.
    r"|\b(low|poor|miss(es|ed|ing)?|issues?|confidence|position|(?<!reciprocal )rank|risk|bias"
    r"|invalid|irrelevant|un(supported|grounded|faithful|expected)"
    r"|(hallucinat|toxic|harmful|unsafe|leak|inject|violat|forbid|contradict|distract)\w*)\b"
    r"(?!.*\b(acc|accuracy|f1|precision|recall|auc|correct|pass|passed|ok)$)"
)
# These are ordinary subjects too, as in `error_handling` and `token_overlap`.
_ORDINARY = re.compile("errors?|fail(ures?)?|loss|distance|token|time|memory|price|cost")
# What may follow one that is itself measured.
_AMOUNT = re.compile(
    r"( (rate|ratio|pct|percent\w*|count|total|sum|avg|mean|median|max|min|p|s|sec\w*|ms|usd|mb|gb"
    r"|used|usage|taken|spent|estimate\w*|value|score))*( (to|per|in|of|for|after|before|at) .*)?"
)
_KEEPING = frozenset({"within", "efficiency", "compliance", "savings", "reduction", "headroom"})
_COUNTING = frozenset({"n", "num", "count", "number", "sum"})
_RATE = re.compile(r"\bper (s|sec|second|minute)\b|\b(tok|tokens) s\b")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_UNITS = {"usd": "USD", "s": "s", "sec": "s", "secs": "s", "seconds": "s", "ms": "ms"}


@lru_cache(maxsize=4096)
def sense_of(name: str) -> NameSense:
    """By the words within it, so that `answer_relevancy`, `latencyMs` and `Recall@5` are known."""
    words = _words(name)
    phrase = " ".join(words)
    if _RATE.search(phrase):
        return _SENSES["throughput"]
    sense = _sense(words)
    # A group's name says nothing of each figure in it, as with `grounding.dead_links`.
    own = set(_words(name.rpartition(".")[2]))
    if sense.is_quality and own.isdisjoint({*_SENSES, *_TOTALS, *_PLAIN}) and "." in name and own:
        sense = NameSense()
    if sense.is_quality and _TURNING.search(phrase):
        sense = NameSense(is_two_way=True)
    last = next((word for word in reversed(words) if word in _SENSES), "")
    is_subject = _ORDINARY.fullmatch(last) and not re.search(rf"(?i){last}\s*[./(]", name)
    is_subject = is_subject and not _AMOUNT.fullmatch(phrase.rpartition(last)[2])
    if is_subject or (sense.better == "lower" and not _KEEPING.isdisjoint(words)):
        sense = sense._replace(better=None)
    # A cache's hits tell of cost, and not of the answers.
    if "cache" in words or "cached" in words:
        sense = sense._replace(is_quality=False)
    if not _COUNTING.isdisjoint(words):
        return sense._replace(is_share=False, is_unbounded=True)
    if "%" in name or not {"pct", "percent", "percentage"}.isdisjoint(words):
        return sense._replace(unit="%")
    return sense if sense.is_quality else sense._replace(unit=_UNITS.get(words[-1]))


def _words(name: str) -> list[str]:
    words = (word.lower() for word in _WORD.findall(name.replace("nDCG", "ndcg")))
    return [word if word in _SENSES else word.rstrip("0123456789") for word in words]


def _sense(words: list[str]) -> NameSense:
    # In `cost_per_pass` the subject comes first. Otherwise it is last, as in `token_f1`.
    subject = [*takewhile(lambda word: word not in ("per", "on", "when"), words)] or words
    senses = [_SENSES[word] for word in subject if word in _SENSES]
    is_total = not _TOTALS.isdisjoint(words)
    if not senses:
        return _GOOD_SHARE if is_total and set(words) <= _TOTALS | _PLAIN else NameSense()
    last = senses[-1]
    if not last.is_quality:
        # A `latency_score` is a mark, and not a time.
        return NameSense() if is_total else last
    if last.is_unbounded:
        return last
    if any(one.is_quality and one.better != last.better for one in senses):
        return NameSense()
    return last._replace(is_share=all(one.is_share for one in senses if one.is_quality))
