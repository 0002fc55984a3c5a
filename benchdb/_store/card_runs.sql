-- The runs of one card, oldest first, with what each recorded about its version.
select
    runs.run,
    copies.clues,
    copies.unit_id,
    runs.path,
    runs.card_version_id,
    runs.moment,
    runs.is_oracle and runs.excluded is null,
    runs.batch,
    runs.score,
    copies.traits
from _copies as copies
inner join runs on copies.run = runs.run
where copies.card_id = ? and copies.spare is null
order by runs.moment, runs.run;
