"""What a field's name suggests. Values and structure decide; a name only breaks ties."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+|[#%$]")
_ACCENT = re.compile("[\u0300-\u036f]")
# Keys that only hold other fields, as in `metrics.recall`.
_WRAPPER = re.compile(
    r"(\w+_(?=metrics))?((eval|run|test|ragas|token)_)?(metrics?(_data)?|scores?"
    r"|results?|meta(data)?|config(uration)?|info"
    r"|usage|evals?|evaluations?|data|case|inputs|outputs|details|stats|summary|params?|settings"
    r"|aggregates?|averages|means|overall|totals|timings?|vars|run)"
)
_CASE = "task|test|test_?case|case|problem|instance|question|sample|item|example|doc|query|scenario"
_TIME = (
    r"(total_|avg_|mean_|wall_|run_|response_|execution_|exec_|e2e_|elapsed_|inference_)*"
    r"(duration|latency|elapsed|time(_taken)?|runtime|wall|took)"
)
# For each field, the names that suggest it, the surest first.
_FIELDS = {
    "model": (
        "model|modelo|modele|modell|modello|модель|模型|モデル|모델",
        "(model|llm)_(name|id|name_or_path|used|label|key|slug)",
        "llm|(llm|gen|generation|generator|chat|target|answer|candidate|agent|ai)_model(_name|_id)?",
    ),
    "card": (
        "card(_id)?",
        f"({_CASE}|eval|q)_?id",
        f"(?!question$|query$)({_CASE})(_name|_key)?|fixture|caso|cas|fall|aufgabe|tarea|用例|任务",
        r"u?id|(?!.*(run|trace|session|request|user|model|batch|job|exp|config|prompt|expected"
        r"|gold|retrieved|pred|chunk|span|commit))\w+_id",
        # After a question, which has rank 4.
        "(?!)",
        "(benchmark|dataset|eval)(_name)?",
    ),
    "prompt": (
        r"((user|test|input|model)_)?(question|query|input)(_text)?|q|pregunta|pergunta|frage|domanda"
        "|вопрос|问题|問題|質問|질문|soru|pertanyaan|cau_hoi",
        "(user_)?(prompt|instruction|message|utterance)(_text)?",
    ),
    "expected": (
        "expected(_answer|_output|_response)?",
        r"(ground_?truths?|truth|gold(en)?|gt|references?|ref|target|ideal|correct|true)"
        "(_answer|_output|_response|_label|_text|_sql)|ground_?truths?|truth|gold(en)?|reference|target"
        "|ideal|expectation",
        r"expected_\w+|\w+_(esperad[ao]|attendue?)",
    ),
    "answer": (
        r"(actual|generated|model|llm|agent|predicted|pred|final|rag|system|bot|ai)"
        "_(answer|response|output|text|label|sql)|response|output|completion|prediction|predicted"
        "|pred|generated|actual|reply|hypothesis|got",
        "answer|respuesta|resposta|reponse|antwort|risposta|ответ|回答|답변",
    ),
    "contexts": ("(retrieved_|retrieval_)?contexts?|retrieved_(docs|chunks|documents)",),
    "reason": (
        r"(?!finish|stop|done)(\w+_)?(reason(ing)?|rationale|explanation|justification)s?(_\d)?",
    ),
    "suite": ("suite", "benchmark|dataset"),
    "card_version": ("(card|task|test)_version",),
    "harness": ("harness", "agent|scaffold"),
    "variant": ("variant",),
    "batch": ("batch",),
    "date": (
        "started_at",
        "timestamp(_utc)?",
        "date|fecha|datum|дата|日期|日付|날짜",
        r"(run|eval|evaluation|test|start)_(date|time|timestamp)|date_?time|day|ts|time|when"
        r"|(created|generated|ran|run|evaluated|executed|finished|completed|updated)(_at|_on)?(_utc)?",
    ),
    "repeat": (
        "(repeat|trial|attempt|rep|repetition|run|seed|epoch|iteration|round|fold)"
        "(_index|_idx|_number|_num|_no|_id)?",
    ),
    "status": ("status",),
    "error": ("error", r"err|exception|(\w+_)?error(_message|_msg|_text|_type)?"),
    "outcome": ("outcome", "fail(ure)?_reason"),
    "cost_usd": (r"(total_|estimated_|est_)?cost(_usd|_\$)?|usd",),
    "duration_ms": (f"({_TIME}_|total_)?(ms|millis|milliseconds)",),
    "duration_s": (f"({_TIME}_|total_)?(s|secs?|seconds)", _TIME),
    "tokens_in": ("tokens_(in|input|prompt)|(in|input|prompt)_tokens",),
    "tokens_cached": ("tokens_cached|cached_tokens",),
    "tokens_out": ("tokens_(out|output|completion)|(out|output|completion)_tokens",),
    "turns": ("(num_|n_)?turns",),
    "samples": ("(n_|num_)?samples",),
    "standard_error": ("standard_error|stderr_score|score_stderr",),
    "max_score": ("max_(score|points)|out_of|points_possible",),
    "cluster": ("cluster",),
    "judge": ("(judge|grader|evaluator|evaluation|eval)_model|judge",),
    "hardware": ("hardware",),
    "notes": ("notes?|comments?",),
    "transcript": ("transcript|messages|trajectory|traj|conversation",),
}
_PATTERNS = {field: [re.compile(tier) for tier in tiers] for field, tiers in _FIELDS.items()}

# Kinds of field that have no one role, since that depends on how their values fall.
_KINDS = {
    "setup": r"(experiment|exp|setup|system|config(uration)?|condition|arm|variant|method|approach"
    r"|strategy|pipeline|retriever|technique|architecture|agent|algorithm)(_name|_id|_label)?"
    r"|prompt_(name|style|variant|template|strategy)|metodo|methode|方法|配置|变体|方案",
    "setting": r"temp(erature)?|top_?[kp]|k|(reasoning_)?effort|(n_|num_)?(few_?)?shots?"
    r"|(tool|edit)_format|(\w+_)?mode|thinking|provider|backend|chunk_(size|overlap)"
    r"|embed(?!\w*_(tokens|ms|s|time|cost)$)\w*"
    r"|max_(new_|output_)?tokens|rerank(er)?(_model)?|(use|with|enable)_[a-z]+|(model_)?size(_b)?"
    r"|param(eter)?s?|prompt(_id|_type)?|lang(uage)?|(global_|train_|training_)?step"
    r"|checkpoint|ckpt",
    "release": r"(\w+_)?versions?|(git_)?(commit|sha)(_hash|_sha|_id)?|git_(hash|rev)",
    "tag": r"(\w+_)?(tags?|category|categories|difficulty|subject|topic|domain|split|subset)"
    r"|section|((question|query|task|test|case|q)_)?(type|kind|group|level|tier)|lang(uage)?|locale"
    r"|suite|benchmark|dataset|categoria|categorie|kategorie|类别|类型",
    "row number": r"#|no|nr|num|n°|i|idx|index|row|order|unnamed_\d+|column_\d+"
    r"|(test|case|q|question)_#",
    "run id": r"(run|eval|job|batch|session)_(id|name)|run|u?u?id|(trace|request|result)_id",
    "size": r"n|rows|count|total|max(imum)?|possible|(test_)?cases|questions|cases?_count"
    r"|\w+_cases_total"
    r"|(n_|num_|total_)(questions|tests|cases|items|problems|samples|points|marks|checks|queries)",
    "metric name": r"(metric|scorer|evaluator|criterion|dimension|aspect|measure|metrica)s?"
    r"(_name)?|指标",
    # It tells how a run went, so it is neither a card nor a setup.
    "effect": r"(\w+_)?(reason|status|state|label|predicted|pred|actual|expected|answer|output"
    r"|response|verdict|result|error|winner|decision|outcome|failure|dir|log|note)s?(_\w+)?",
    "usage": r"(\w+_)?(tokens?|latency|duration|cost|time|elapsed|ms|seconds)(_\w+)?|\w+_(s|secs?)",
    "mean": r"(\w+_)?(avg|mean|average|rate|accuracy|acc|mrr|pct|%)(_\w+)?|\w*[率均]\w*",
}
_KIND_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
# These hold an answer against the truth or a limit, as `contains_gold` does.
_CHECK = re.compile(
    r"(contain|match|cite|found|(^|_)(in|hit|as)_).*(gold|gt|true|expected|label)$"
    r"|(^|_)(within|under|over|above|below|meets)_"
)
_INPUTS = re.compile(r"(?i)(^|\.)(inputs?|expect\w*|gold|ground_?truth)\.")
_SETTINGS = re.compile(r"(?i)(config(uration)?|(hyper)?param(eter)?s?|settings)\.")
# A file's own verdict, a word that may be one, its total, and a plain score.
VERDICT, SUCCESS, TOTAL, SCORE = range(4)
_MAIN = (
    re.compile(
        "(is_|overall_|test_|task_|all_|final_)?(pass(ed)?|correct|resolved|solved|pass_fail"
        "|verdict)|correct[oa]|correto|korrekt|bestanden|aprobado|acierto|acerto|reussi"
        "|(是否)?(正确|通过)|正解|정답"
    ),
    re.compile(
        "(is_|task_|all_|overall_)?(success(ful)?|ok|result|outcome|status)|resultado|ergebnis|结果|結果|결과"
    ),
    re.compile("(overall|total|final|composite|weighted)_(score|accuracy|grade)|overall|composite"),
    re.compile(
        "score(_%)?|reward|points|grade|puntuacion|puntaje|pontuacao|nota|punkte|punteggio|skor"
        "|puan|оценка|балл|得分|分数|评分|スコア|点数|점수"
    ),
)
# Words that only an evaluation uses, and those that data sets use too.
_QUALITY = re.compile(
    r"(?:^|_)(?:(acc|accura\w+|correct(ness)?|pass(ed)?|success|resolved|solved|reward|precision"
    r"|recall|f1|em|exact_match|bleu\d?|rouge\w*|meteor|bert_?score|chrf|[wc]er|mrr|ndcg|hit_rate"
    r"|faithful\w*|relevancy|grounded\w*|coherence|fluency|helpfulness|hallucinat\w+|spearman"
    r"|pearson|mae|r?mse|perplexity|auc|reciprocal_rank|verdict|exactitud|fidelidad|genauigkeit"
    r"|acuracia|\w*(准确|正确|成功|通过|召回|命中|正解)率|정확도)"
    r"|scores?|rating|grades?|points|quality|coverage|similarity|hit|ok\d*|relevan\w+|complete\w*"
    r"|valid\w*|match|toxic\w*|bias|rate|win|correlation|iou|overall|rr|clarity|consistency"
    r"|adherence|safety|conciseness)(?=_|$)"
)
# Numbers and flags that describe the task, and numbers that give a setting or a spread.
_UNCHECKED = r"(_|$)(?!(\w+_)?(correct|match|acc|ok|hit|pos|neg|recall|found|present|cover|valid))"
_OF_THE_TASK = re.compile(
    r"(^(expect\w*|must|predicted|actual|target|required)"
    rf"|(^|_)(label|synthetic|cached|answerable|gold|gt|pred|true|should|expected)){_UNCHECKED}"
)
_NO_MEASUREMENT = re.compile(
    r"(^|_)(thresholds?|weights?|min(imum)?|max(imum)?|passing|limit|budget|seed|id|ids|idx|index"
    r"|year|page|port|version|timestamp|std|stdev|stddev|stderr|se|ci|ci95|variance|median|lr"
    rf"|sem(?!_sim)|p\d\d|learning_rate|flo_?ps|delta|diff|δ){_UNCHECKED}"
)
_SYSTEM = re.compile(
    r"(?:^|_)(base(line)?|control|candidate|treatment|before|after|old|new|naive|vanilla|ours|v\d+"
    r"|basic|enhanced"
    r"|(fine_?)?tuned|with(out)?|(no_?)?rag|hybrid|bm25|dense|rerank\w*|(zero|few)_?shot|cot"
    r"|(gpt|claude|llama|gemini|gemma|mistral|mixtral|qwen|deepseek|phi|grok|sonnet|opus|haiku"
    r"|bert|openai|anthropic|ollama|whisper|kimi|glm)\d*[a-z]?|o[134]|\d+b|(model|system|prompt)_\w)"
    r"(?:_|$)"
)
# What a system says of itself, and how much it did. Neither judges it.
CONDUCT = re.compile(
    r"(^|_)(confi(den|an)\w+|refus\w+|abstain\w*|count|length|len|chars|words)(_|$)|^(n|num|total)_"
)
RESULTS = re.compile(r"(?i)result|eval|bench|score|report|metric|grade|judg|ergebnis")
# Keys above figures that are settings, or those of a part of the cases.
LIMITS = re.compile(r"(^|_)(thresholds?|weights?|gates?|targets?|options|rules|slo)(_|$)")
BREAKDOWN = re.compile(r"(^|_)(by|per|breakdown|categories|distribution|confusion|history)(_|$)")


@lru_cache(maxsize=16384)
def key_of(name: str) -> str:
    """One spelling for `Cost (USD)`, `cost_usd` and `costUsd`."""
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", name[:200])))
    return "_".join(_WORD.findall(plain)).lower()


def is_wrapper(name: str) -> bool:
    return _WRAPPER.fullmatch(key_of(name)) is not None


def unwrapped(name: str) -> str:
    """`recall` for `metrics.recall`, and `tone` for `scores.tone.score`."""
    *above, last = name.split(".")
    parts = [part for part in above if not is_wrapper(part)]
    is_value = parts and last.lower() in ("score", "value", "mean", "avg", "average")
    return ".".join(parts if is_value else [*parts, last])


@lru_cache(maxsize=16384)
def suggested(name: str) -> dict[str, int]:
    """The fields and kinds of field that a name suggests, each with a rank: 0 for the surest."""
    short = unwrapped(name)
    key = key_of(short)
    ranks = {kind: 0 for kind, pattern in _KIND_PATTERNS.items() if pattern.fullmatch(key)}
    for field, tiers in _PATTERNS.items():
        rank = next((rank for rank, tier in enumerate(tiers) if tier.fullmatch(key)), None)
        if rank is not None:
            ranks[field] = rank
    # An inner object's id or category is its own.
    if "." in short:
        inner = {"tag", "setting"} | ({"card"} if ranks.get("card", 0) > 2 else set())
        ranks = {field: rank for field, rank in ranks.items() if field not in inner}
    if _SETTINGS.match(name) and not ranks:
        ranks["setting"] = 0
    return ranks


def suggests(name: str, *fields: str) -> bool:
    return not suggested(name).keys().isdisjoint(fields)


def fields_of(name: str) -> set[str]:
    """Those that it suggests, without the kinds."""
    return suggested(name).keys() - _KINDS.keys()


@lru_cache(maxsize=16384)
def main_rank(name: str) -> int | None:
    key = key_of(unwrapped(name))
    return next((rank for rank, tier in enumerate(_MAIN) if tier.fullmatch(key)), None)


def is_not_measured(name: str, *, is_flag: bool = False) -> bool:
    """A flag is no amount, so `within_budget` is measured where `budget` is not."""
    key = key_of(unwrapped(name))
    found = _OF_THE_TASK.search(key) or (not is_flag and _NO_MEASUREMENT.search(key))
    return bool(_INPUTS.search(name) or (found and not _CHECK.search(key)))


def is_given(name: str, *, is_flag: bool = False) -> bool:
    return is_not_measured(name, is_flag=is_flag) or suggests(name, "setting", "row number")


@lru_cache(maxsize=16384)
def quality(name: str) -> int:
    """2 where only an evaluation has such a field, 1 where it may well measure quality, else 0."""
    key = key_of(unwrapped(name))
    if is_given(name) or "cache" in key:
        return 0
    found = [2 if match[1] else 1 for match in _QUALITY.finditer(key)]
    is_among_scores = "score" in name.lower() and not suggested(name)
    return max(found, default=int(is_among_scores or main_rank(name) is not None))


@lru_cache(maxsize=16384)
def names_a_system(text: str) -> bool:
    return _SYSTEM.search(key_of(text)) is not None
