-- How often two judges gave each pair of awards for a judged row, in runs that both finished.
create table _judge_awards (
    suite text,
    card text,
    card_version text,
    card_hash text,
    criterion text,
    judge_a text,
    judge_b text,
    share_a real, -- of the row's maximum
    share_b real,
    at_stake real, -- the row's maximum, in score points
    runs integer
);
create index _judge_awards_by_card on _judge_awards (suite, card);

delete from _judge_awards where suite = :suite and card in stale_cards;

insert into _judge_awards
select
    suite,
    card,
    card_version,
    card_hash,
    a.criterion,
    by_a.judge,
    by_b.judge,
    round(a.points / a.max_points, 12) as share_a,
    round(b.points / b.max_points, 12) as share_b,
    100.0 * a.max_points / by_a.max_points as at_stake,
    count(*)
from _versions
cross join runs using (card_version_id)
cross join judgements as by_a on runs.run = by_a.run
cross join judgements as by_b on runs.run = by_b.run and by_a.judge < by_b.judge
cross join judgement_awards as a on runs.run = a.run and by_a.judge = a.judge
cross join judgement_awards as b
    on runs.run = b.run and by_b.judge = b.judge and a.criterion = b.criterion
where exists (select 1 from judgements)
    and suite = :suite and card in stale_cards and {countable}
    and by_a.score is not null and by_b.score is not null
    and a.kind = 'judged' and a.max_points > 0 and b.max_points > 0
    and a.points is not null and b.points is not null
group by card_version_id, a.criterion, by_a.judge, by_b.judge, share_a, share_b, at_stake;

-- judges.py fills the next two.
create table _judge_agreement (
    suite text,
    card text,
    card_version text,
    card_hash text,
    criterion text,
    judge_a text,
    judge_b text,
    runs integer,
    agreement real,
    agreement_low real,
    agreement_high real,
    kappa real,
    kappa_low real,
    kappa_high real,
    bias real,
    bias_low real,
    bias_high real
);
create index _judge_agreement_by_suite on _judge_agreement (suite, card);

create table _judge_ranks (
    suite text,
    variant text,
    judge_a text,
    judge_b text,
    model text,
    harness text,
    runs integer,
    rank_a integer,
    rank_b integer,
    mean_a real,
    ci_low_a real,
    ci_high_a real,
    mean_b real,
    ci_low_b real,
    ci_high_b real,
    cards_estimated integer
);
