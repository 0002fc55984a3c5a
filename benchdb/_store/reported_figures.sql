-- Each tool's own figures, once each however many copies of a job or log there are.
delete from reported_figures where suite in (select value from json_each(:suites));

insert or ignore into reported_figures
select
    suites.suite,
    json_extract(statements.content, '$.batch'),
    json_extract(statements.content, '$.variant'),
    json_extract(statements.content, '$.model'),
    json_extract(statements.content, '$.harness'),
    json_extract(statements.content, '$.name'),
    json_extract(statements.content, '$.value'),
    coalesce(
        json_extract(statements.content, '$.score'),
        (
            select round(100 * iif(better = 'higher', share, 1 - share), 12)
            from (
                select
                    better,
                    (json_extract(statements.content, '$.value') - minimum) / (maximum - minimum)
                        as share
                from metrics
                where
                    metrics.suite = suites.suite
                    and metrics.metric = json_extract(statements.content, '$.metric')
            )
            where better is not null and share between 0 and 1
        )
    ),
    json_extract(statements.content, '$.is_headline'),
    json_extract(statements.content, '$.started_at'),
    coalesce(json_extract(statements.content, '$.setup'), '')
from _statements as statements
inner join _units as units on statements.unit_id = units.id
inner join sources on units.source_id = sources.id
inner join _suites as suites on statements.suite_key = suites.suite_key
where statements.kind = 'figure' and suites.suite in (select value from json_each(:suites))
order by units.id in (select value from json_each(:gone)), sources.path, units.path, statements.position;
