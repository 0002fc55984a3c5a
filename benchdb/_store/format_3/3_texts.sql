alter table _texts rename to _earlier_texts;

-- A run's searchable text: at most one row of each kind. A transcript's steps are joined by line
-- ends, and steps is a JSON list of [kind, tool, is_error, first character, length]. So are the
-- contexts. The other kinds are evidence, notes, prompt, answer, expected and reason.
create table _texts (
    id integer primary key,
    run text not null references runs (run),
    kind text not null,
    steps text,
    text text not null,
    unique (run, kind)
);

insert into _texts select id, run, kind, steps, text from _earlier_texts;
drop table _earlier_texts;
create index _transcript_texts on _texts (run) where kind = 'transcript';
-- Takes out the words of runs that earlier releases deleted.
insert into _texts_fts (_texts_fts) values ('optimize');

create view run_texts as
-- What was asked and answered? One row is a run that has any text. contexts is a JSON list.
select
    run,
    (select text from _texts as own where own.run = runs.run and kind = 'prompt') as prompt,
    coalesce(
        (select text from _texts as own where own.run = runs.run and kind = 'answer'),
        (
            select substr(own.text, json_extract(value, '$[3]') + 1, json_extract(value, '$[4]'))
            from _texts as own, json_each(own.steps)
            where
                own.run = runs.run
                and own.kind = 'transcript'
                and json_extract(value, '$[0]') = 'assistant'
            order by key desc
        )
    ) as answer,
    (select text from _texts as own where own.run = runs.run and kind = 'expected') as expected,
    (
        select nullif(json_group_array(
            substr(own.text, json_extract(value, '$[3]') + 1, json_extract(value, '$[4]'))
        ), '[]')
        from _texts as own, json_each(own.steps)
        where own.run = runs.run and own.kind = 'contexts'
    ) as contexts,
    (select text from _texts as own where own.run = runs.run and kind = 'reason') as reason
from runs
where exists (
    select 1 from _texts as own where own.run = runs.run and kind != 'evidence' and kind != 'notes'
);
