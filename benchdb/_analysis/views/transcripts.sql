-- What was said and done in a run? One row is a run's transcript, as text.
create view transcripts as
select
    run,
    text
from _texts
where kind = 'transcript'
order by run;
