-- The copies of each run that has a spare, best first: one that is still on disk, then one that
-- was given a suite by name, then the last scored, then one that is finished, then by path.
select
    copies.run,
    copies.unit_id,
    copies.card_id,
    copies.digest,
    copies.spare is null as counts,
    units.source_id,
    units.format,
    units.path
from _copies as copies
inner join _units as units on copies.unit_id = units.id
inner join sources on units.source_id = sources.id
where copies.run in (select run from _copies where spare is not null)
order by
    copies.run,
    units.id in gone_units,
    sources.chosen_suite is null,
    copies.revised_at desc,
    copies.status != 'scored',
    sources.path,
    units.path,
    units.format;
