-- name: all
select *, count(rank) over (partition by suite, variant) as ranked
from overall
where :suite is null or suite = :suite;

-- name: has_runs
select 1 from runs where model = :model limit 1;

-- name: tags
select * from tag_scores where suite = :suite and variant = :variant and mean is not null;

-- name: harnesses
select *
from model_harnesses
where suite = :suite and variant = :variant and model = :model
order by mean desc, harness;
