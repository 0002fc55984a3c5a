-- Each tool's own figures, once each however many copies of a job or log there are.
delete from reported_figures where suite = :suite;

insert or ignore into reported_figures
select
    :suite,
    json_extract(statements.content, '$.batch'),
    json_extract(statements.content, '$.variant'),
    json_extract(statements.content, '$.model'),
    json_extract(statements.content, '$.harness'),
    json_extract(statements.content, '$.name'),
    json_extract(statements.content, '$.value'),
    json_extract(statements.content, '$.score'),
    json_extract(statements.content, '$.is_headline'),
    json_extract(statements.content, '$.started_at')
from _statements as statements
inner join _units as units on statements.unit_id = units.id
inner join sources on units.source_id = sources.id
inner join _suites as suites on statements.suite_key = suites.suite_key
where statements.kind = 'figure' and suites.suite = :suite
order by units.id in gone_units, sources.path, units.path, statements.position;
