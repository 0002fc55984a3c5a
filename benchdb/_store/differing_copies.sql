-- Warns, for one card, of each spare copy that tells another story than the copy that counts.
insert into _problems (unit_id, card_id, path, line, severity, message)
select distinct
    spare.unit_id,
    counted.card_id,
    units.path,
    null,
    iif(spare.attempt = counted.attempt, 'warning', 'error'),
    iif(
        spare.attempt = counted.attempt,
        -- With no run's name, the problems view shows it once for a file of many runs.
        'this is a copy with another suite, status or score. The '
        || iif(counted.revised_at > coalesce(spare.revised_at, ''), 'later scoring', 'copy'),
        'this run has the id ' || spare.run || ' of a run by another model or harness. Only the one'
    )
    || ' at ' || runs.path || ' in the source ' || sources.path
    || ' counts. Delete or rename one of them, or drop a stale source with --forget.'
from _copies as counted
inner join _copies as spare on counted.run = spare.run and spare.spare is not null
inner join _units as units on spare.unit_id = units.id
inner join runs on counted.run = runs.run
inner join sources on runs.source_id = sources.id
where
    counted.card_id = ?
    and counted.spare is null
    and (spare.card_id, spare.attempt, spare.status, spare.score)
    is not (counted.card_id, counted.attempt, counted.status, counted.score);
