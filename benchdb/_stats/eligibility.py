"""Which cards rank, and which systems have run enough of them to be ranked together."""

import numpy as np

from benchdb._stats.cells import NO_VERSION, Cells, Indexes, Mask, newest_versions, own_newest

NO_SCORES = "no scored runs"
RETIRED = "no longer run"
ALONE = "no other system to compare with"
_APART = "shares no card version with the ranked systems"
_VERSIONS_TO_SHARE = 3
# A card waits while fewer systems ran it than this share of those that ran the commonest card.
# Otherwise a small side experiment would turn most of everyone's mean into estimates.
_RARE = 0.1


def eligible(scored: Cells, systems: int, cards: int) -> tuple[Indexes, list[str | None]]:
    """For each card the version that ranks it, and for each system why it has no rank, or None."""
    has_scores = np.bincount(scored.system, minlength=systems) > 0
    versions = newest_versions(scored, cards, systems_needed=2)
    if has_scores.sum() < 2:
        return versions, [ALONE if one else NO_SCORES for one in has_scores]
    reasons: list[str | None] = [None if one else NO_SCORES for one in has_scores]
    is_ranking = scored.version == versions[scored.card]
    if is_ranking.all() and len(is_ranking) == has_scores.sum() * (versions != NO_VERSION).sum():
        return versions, reasons

    def count(is_chosen: Mask) -> Indexes:
        return np.bincount(scored.system[is_chosen], minlength=systems)

    is_in = has_scores.copy()

    def drop(is_out: Mask, reason: str, figures: Indexes) -> bool:
        dropped = np.flatnonzero(is_in & is_out)
        for system in dropped:
            reasons[system] = reason.format(figures[system])
        is_in[dropped] = False
        return bool(len(dropped))

    is_newest = own_newest(scored)
    own = count(is_newest)
    drop(~_main_group(scored, versions, systems), _APART, own)
    ran_card = np.bincount(scored.card[is_newest & is_in[scored.system]], minlength=cards)
    versions[(ran_card < _RARE * ran_card.max()) | (ran_card < 2)] = NO_VERSION
    ranking = int((versions != NO_VERSION).sum())
    covered = count(is_newest & (versions[scored.card] != NO_VERSION))
    needed = min(_VERSIONS_TO_SHARE, int(np.ceil(np.median(own[is_in])))) if is_in.any() else 0
    drop(
        4 * covered < ranking,
        f"scored under a quarter of the ranked cards ({{}} of {ranking})",
        covered,
    )
    counted = count(scored.version == versions[scored.card])
    drop(counted == 0, "has run no card at the version that ranks", counted)
    too_few = f"shares too few card versions with other systems ({{}}; a rank needs {needed})"
    while True:
        is_present = is_in[scored.system]
        shared = count(is_present & (np.bincount(scored.version, is_present)[scored.version] > 1))
        if not drop(shared < needed, too_few, shared):
            break
    drop(~_main_group(scored.take(is_present), versions, systems), _APART, own)
    versions[~np.isin(versions, scored.version[is_in[scored.system]])] = NO_VERSION
    return versions, reasons


def _main_group(scored: Cells, versions: Indexes, systems: int) -> Mask:
    """Of the groups that shared versions link, the one with most pairs of results to compare."""
    group = np.arange(systems)
    while True:
        group_of_version = np.full(scored.version.max(initial=0) + 1, systems)
        np.minimum.at(group_of_version, scored.version, group[scored.system])
        before = group.copy()
        np.minimum.at(group, scored.system, group_of_version[scored.version])
        if (group == before).all():
            break
    rivals = np.bincount(scored.version)[scored.version] - 1
    is_ranking = scored.version == versions[scored.card]
    pairs = np.bincount(group[scored.system], rivals * is_ranking, systems)
    return np.asarray((group == pairs.argmax()) & pairs.any())
