-- Which runs stand behind `overall`? One row is an eligible run, with or without a score, unless
-- it is from before a lasting change, from an incident, or on a card version that does not rank.
create view counted_runs as
select * from eligible_runs as runs
where not exists (
    select 1
    from _left_out as span
    where
        (span.suite, span.card_version_id, span.variant, span.system)
        = (runs.suite, runs.card_version_id, runs.variant, runs.system)
        and coalesce(runs.moment, '') >= span.start
        and coalesce(runs.moment, '') < span.until
);
