"""Which models have run enough of the same cards to be ranked together."""

import numpy as np

from benchdb._stats.cells import NO_VERSION, Cells, Indexes, Mask, own_newest

NO_SCORES = "no scored runs"
ALONE = "no other model to compare with"
_VERSIONS_TO_SHARE = 3


def reasons_not_to_rank(scored: Cells, versions: Indexes, models: int) -> list[str | None]:
    """For each model, why it gets no rank, or None. `versions` has the one that ranks each card."""
    has_scores = np.bincount(scored.model, minlength=models) > 0
    if has_scores.sum() < 2:
        return [ALONE if one else NO_SCORES for one in has_scores]
    is_ranking = versions != NO_VERSION
    cards = int(is_ranking.sum())
    is_covering = is_ranking[scored.card] & own_newest(scored)
    covered = np.bincount(scored.model[is_covering], minlength=models)
    needed = min(_VERSIONS_TO_SHARE, int(np.count_nonzero(np.bincount(scored.card))))

    reasons: list[str | None] = [None if one else NO_SCORES for one in has_scores]
    for model in np.flatnonzero(has_scores & (4 * covered < cards)):
        reasons[model] = f"scored under a quarter of the ranked cards ({covered[model]} of {cards})"
    is_in = has_scores & (4 * covered >= cards)
    while True:
        is_present = is_in[scored.model]
        is_shared = np.bincount(scored.version, is_present)[scored.version] > 1
        shared = np.bincount(scored.model[is_present & is_shared], minlength=models)
        if not (is_short := is_in & (shared < needed)).any():
            break
        for model in np.flatnonzero(is_short):
            reasons[model] = (
                f"shares too few card versions with other models ({shared[model]}; "
                f"a rank needs {needed})"
            )
        is_in &= ~is_short
    for model in np.flatnonzero(is_in & ~_main_group(scored.take(is_present), versions, models)):
        reasons[model] = "shares no card version with the ranked models"
    return reasons


def _main_group(scored: Cells, versions: Indexes, models: int) -> Mask:
    """Of the groups of models that shared versions link, the one with most of the ranking cards."""
    group = np.arange(models)
    while True:
        group_of_version = np.full(scored.version.max(initial=0) + 1, models)
        np.minimum.at(group_of_version, scored.version, group[scored.model])
        before = group.copy()
        np.minimum.at(group, scored.model, group_of_version[scored.version])
        if (group == before).all():
            break
    ranking = versions[(versions != NO_VERSION) & (versions < len(group_of_version))]
    cards = np.bincount(group_of_version[ranking], minlength=models + 1)[:models]
    sizes = np.bincount(group, minlength=models)
    return np.asarray((group == np.argmax(cards * models + sizes)) & cards.any())
