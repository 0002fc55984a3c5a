"""Turns what `benchdb plan --format json` asks for into an agenda."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import BinaryIO, NamedTuple

from benchdb._cards import Card, find_cards
from benchdb._cards.card import by_id
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.reading.documents import parse_json_document
from benchdb._core.reading.fields import Fields, load_yaml
from benchdb._core.reading.files import decode, too_large
from benchdb._core.reading.limits import MAX_TYPED_BYTES
from benchdb._core.reading.values import version_label
from benchdb._core.wording import count
from benchdb._execute.record.folders import metas_of
from benchdb._execute.record.languages import load_languages
from benchdb._execute.run.agenda import REPAIR, Agenda, Backend, Entry, Request
from benchdb._execute.run.harnesses import has_harness
from benchdb._execute.run.profiles import Profile, find_profile
from benchdb._execute.run.tasks import UnfitError, load_task


class _Wanted(NamedTuple):
    suite: str | None
    card: str
    label: str | None
    model: str
    harness: str
    setup: str
    variant: str


def follow_plan(file: BinaryIO, request: Request, tell: Callable[[str], None]) -> Agenda:
    """Leaves out, and names, what this tree cannot run. A plan never brings a command."""
    plan = _read_plan(file)
    agenda = Agenda(request)
    cards = by_id(find_cards(agenda.root, agenda.settings)[0])
    languages = load_languages(agenda.settings)
    backend_for = cache(_Backends(agenda).find)
    skipped: Counter[str] = Counter()
    for wanted, repeats in Counter(map(_wanted, plan.sections("runs"))).items():
        try:
            card = _card(wanted, cards[wanted.card], agenda.settings.suite)
            # A program's variant starts with its language.
            language, *rest = wanted.variant.split("+") if card.kind == "program" else [""]
            if card.kind == "program" and not language:
                raise UnfitError(f"the plan names no language for {card.id}.")
            backend = backend_for(wanted.model, wanted.harness, wanted.variant, wanted.setup)
            task = load_task(card, language or None, languages)
            system = _system(wanted.setup, backend, agenda.setups(backend, task))
        except UnfitError as error:
            skipped[str(error)] += repeats
            continue
        may_repair = isinstance(backend, Profile) and rest[-1:] == [REPAIR]
        entry = Entry(
            backend=backend,
            task=task,
            variant=wanted.variant,
            repeats=repeats,
            may_repair=may_repair,
            setup=wanted.setup,
            system=system,
        )
        agenda.entries.append(entry)
    for reason, runs in skipped.items():
        tell(f"Skipped {count(runs, 'run')}: {reason}")
    if skipped and not agenda.entries:
        raise BenchdbError("None of the plan's runs can be made here. The lines above say why.")
    agenda.check(tell)
    return agenda


def _system(setup: str, backend: Backend, prompts: Mapping[str, str]) -> str:
    """A setup names a system prompt, a profile, or both."""
    profile = backend.name if isinstance(backend, Profile) else ""
    for name, text in prompts.items():
        if setup in (name, ", ".join(filter(None, (profile, name)))):
            return text
    raise UnfitError(f"no system prompt fits the setup {setup or 'with no name'}. See --system.")


def _read_plan(file: BinaryIO) -> Fields:
    """From an open file, which may be a pipe."""
    name = str(getattr(file, "name", "the plan"))
    content = file.read(MAX_TYPED_BYTES + 1)
    if len(content) > MAX_TYPED_BYTES:
        raise too_large(name, MAX_TYPED_BYTES)
    text = decode(content, name)
    document = parse_json_document(text, name) if text.lstrip().startswith("{") else None
    plan = Fields(document, name)
    plan.refuse_later_format()
    if "runs" not in plan:
        raise InputError(name, "is no plan. Make one with `benchdb plan --format json`.")
    return plan


def _wanted(run: Fields) -> _Wanted:
    return _Wanted(
        suite=run.text("suite"),
        card=run.required_text("card"),
        label=version_label(run.text("card_version")),
        model=run.required_text("model"),
        harness=run.required_text("harness"),
        setup=run.text("setup") or "",
        variant=run.text("variant") or "",
    )


def _card(wanted: _Wanted, named: Sequence[Card], tree_suite: str | None) -> Card:
    if wanted.suite:
        named = [card for card in named if (card.suite or tree_suite) in (None, wanted.suite)]
    if len(named) != 1:
        name = "/".join(filter(None, (wanted.suite, wanted.card)))
        raise UnfitError(f"this tree has {'several cards' if named else 'no card'} {name}.")
    [card] = named
    if wanted.label and card.label not in (None, wanted.label):
        raise UnfitError(f"{card.id} is now version {card.label}. Ingest, and plan again.")
    return card


class _Backends:
    """Finds who can run a plan's model. --profile and --harness limit the choice."""

    def __init__(self, agenda: Agenda) -> None:
        request, settings = agenda.request, agenda.settings
        self._agenda = agenda
        self._is_limited = bool(request.profiles or request.harnesses)
        names = request.profiles if self._is_limited else settings.fields.section("profiles")
        self._profiles = {p.name: p for p in (find_profile(settings, name) for name in names)}

    def find(self, model: str, harness: str, variant: str, setup: str) -> Backend:
        agenda = self._agenda
        # The database knows a model by one name, and its server perhaps by an alias.
        aliases = agenda.settings.model_aliases
        names = [model, *(alias for alias in aliases if aliases[alias] == model)]
        last_model, last_profile = self._last_run(names, harness, variant, setup)
        profiles = {p.name: p for p in self._profiles.values() if p.harness == harness}
        if last_profile in profiles:
            return profiles[last_profile].with_model(last_model)
        fitting = [p for p in profiles.values() if p.model in names and p.roles != ["embedding"]]
        if len(fitting) > 1:
            listed = ", ".join(profile.name for profile in fitting)
            raise UnfitError(f"several profiles serve {model}. Pass --profile one of: {listed}.")
        if fitting:
            return fitting[0]
        is_allowed = harness.lower() in map(str.lower, agenda.request.harnesses)
        if (is_allowed or not self._is_limited) and has_harness(agenda.root, harness):
            return agenda.agent(harness, last_model)
        raise UnfitError(f"no profile or harness fits {model} through {harness}.")

    def _last_run(
        self, names: Sequence[str], harness: str, variant: str, setup: str
    ) -> tuple[str, str]:
        """Its model and profile, which alone know how the variant is made."""
        paths = [path for name in names for path in metas_of(self._agenda.runs, name, harness)]
        for path in sorted(paths, key=lambda path: path.parent.name, reverse=True):
            with suppress(InputError):
                meta = load_yaml(path)
                model = meta.required_text("model")
                found = [meta.text(key) or "" for key in ("harness", "variant", "setup")]
                if model in names and found == [harness, variant, setup]:
                    return model, meta.text("profile") or ""
        return names[0], ""
