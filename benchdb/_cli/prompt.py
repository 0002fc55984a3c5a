from pathlib import Path

import click

from benchdb._cli.options import root_option


@click.command("prompt")
@click.argument("name", metavar="CARD")
@click.option("--lang", help="A YAML card's language.  [default: its first runnable one]")
@click.option("--agent", is_flag=True, help="Include the instructions added for agents.")
@root_option
def command(name: str, lang: str | None, agent: bool, root: Path) -> None:
    """Print exactly what a model is sent.

    CARD is a card's id or its file.

    \b
    Example:
      benchdb prompt example
    """
    from benchdb._cards import find_card
    from benchdb._core.settings import load_settings
    from benchdb._execute.record.languages import choose_language, load_languages
    from benchdb._execute.record.prompts import (
        agent_prompt,
        model_prompt,
        system_message,
        system_prompts,
    )

    settings = load_settings(root)
    card = find_card(root, name, settings)
    if not card.prompt:
        raise click.UsageError(f"{card.id} has no prompt: it scores evidence.")
    language = None
    if card.kind == "program":
        language = choose_language(card, lang, load_languages(settings))
    elif lang:
        raise click.UsageError(f"{card.id} asks for no program, so it has no --lang.")
    if card.replaces_teaching_prompt:
        warning = f"Warning: {card.id} has `prompt`, so no teaching prompt is sent with it."
        click.echo(f"{warning} `task_prompt` would follow one.", err=True)
    if system := system_message(card, system_prompts(card.dataset).get("", "")):
        click.echo(f"Send this system prompt first:\n{system}\n", err=True)
    text = (agent_prompt if agent else model_prompt)(card, language, root)
    # Click would otherwise strip escape sequences from a prompt that is piped.
    click.echo(text, color=True)
