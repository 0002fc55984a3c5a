create table _suite_days (
    suite text,
    variant text,
    model text,
    harness text,
    date text,
    cards integer,
    runs integer,
    errors integer,
    mean real,
    ci_low real,
    ci_high real,
    judges integer,
    stacks integer,
    card_set integer,
    primary key (suite, variant, model, harness, date)
) without rowid;

delete from _suite_days where suite = :suite and model in stale_models;

insert into _suite_days
select
    suite,
    variant,
    model,
    harness,
    date,
    count(mean),
    sum(runs),
    sum(errors),
    round(avg(mean), 9),
    json_extract(interval_of_mean(mean, cluster, runs, trials), '$[0]'),
    json_extract(interval_of_mean(mean, cluster, runs, trials), '$[1]'),
    count_distinct_items(group_concat(judge_list)),
    count_distinct_items(group_concat(stack_list)),
    sum(card_version_id % 1000000007) filter (where runs > 0)
from _model_days
where suite = :suite and is_current and model in stale_models
group by model, variant, harness, date;
