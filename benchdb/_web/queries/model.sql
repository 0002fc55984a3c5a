-- name: rankings
select distinct suite, variant from overall where :suite is null or suite = :suite;

-- name: is_known
select 1 from overall where model = :model or system = :system
union all
select 1 from runs where is_oracle and (model = :model or system = :system)
limit 1;

-- name: harnesses
select *
from model_harnesses
where suite = :suite and variant = :variant and model = :model
order by mean desc, harness;
