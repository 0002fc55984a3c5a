-- What is wrong with the input? One row is one problem. An error means that something was left out.
create view problems as
select
    sources.path as source,
    problems.path,
    problems.line,
    problems.severity,
    problems.message
from _problems as problems
inner join _units as units on problems.unit_id = units.id
inner join sources on units.source_id = sources.id
union
select source, path, line, severity, message from _notices
order by severity, source, path, line, message;
