-- name: pairs
select * from judge_agreement
where suite = :suite and card is null
order by runs desc, judge_a, judge_b;

-- name: criteria
select * from judge_agreement
where suite = :suite and card is not null and judge_a = :a and judge_b = :b
order by agreement_high, agreement, card, card_version, criterion;

-- name: ranks
select * from judge_ranks
where suite = :suite and variant = :variant and judge_a = :a and judge_b = :b
    and rank_a is not null
order by rank_a, rank_b, system;

-- name: runs
select run_details.run, card, system, date, a.score as score_a, b.score as score_b
from judgements as a
cross join judgements as b on a.run = b.run and b.judge = :b
cross join run_details on a.run = run_details.run
where a.judge = :a and a.score != b.score
    and suite = :suite and excluded is null and not is_oracle
order by abs(b.score - a.score) desc, a.run
limit :limit offset :offset;

-- name: differing_awards
select
    a.run,
    a.criterion,
    a.max_points,
    a.points as points_a,
    b.points as points_b,
    a.evidence as evidence_a,
    b.evidence as evidence_b
from json_each(:runs) as listed
cross join judgement_awards as a on listed.value = a.run and a.judge = :a
cross join judgement_awards as b on a.run = b.run and b.judge = :b and a.criterion = b.criterion
where a.points != b.points
order by a.run, a.position;
