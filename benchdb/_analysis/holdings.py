"""Whose content each private table holds, so that it can be withheld along with that."""

# Besides the view of its own name.
_ALSO_HOLDS = {
    "_agent_struggles": ("transcripts",),
    "_batch_summary": ("reported_figures",),
    "_card_health": ("leaderboard",),
    "_change_coverage": ("changes",),
    "_changes": ("stack_versions",),
    "_criterion_failures": ("rubric_scores",),
    "_machine_vs_judged": ("rubric_scores",),
    "_judge_agreement": ("judgements", "judgement_awards"),
    "_judge_awards": ("judgements", "judgement_awards"),
    "_judge_ranks": ("judgements",),
    "_leaderboard_ranks": ("leaderboard",),
    "_next_runs": ("overall", "leaderboard", "card_health", "run_details"),
    "_notices": ("problems", "annotations"),
    "_score_by_stack": ("stack_versions",),
    "_tag_scores": ("card_tags", "overall"),
    "_texts": ("transcripts", "rubric_scores"),
    "_tool_use": ("transcripts", "agent_struggles"),
    "_units": ("sources", "problems"),
    "_versions": ("card_versions",),
}


def held_by(private: str, public: set[str]) -> set[str]:
    """Some of the public tables and views. A table that nothing is known of holds them all."""
    name = private.partition("_fts")[0]
    return {name[1:], *_ALSO_HOLDS.get(name, ())} & public or public
