-- name: overall
select * from overall where suite = :suite and variant = :variant;

-- name: tag_scores
select * from tag_scores where suite = :suite and variant = :variant and tag = :tag;

-- name: contenders
select model, harness from overall where suite = :suite and variant = :variant
order by model, harness;

-- name: card_health
select * from card_health where suite = :suite and variant = :variant;

-- name: named_cards
select * from card_health
where suite = :suite and variant = :variant and card in (select value from json_each(:cards));

-- name: card_of_version
select card from cards inner join card_versions on cards.id = card_versions.card_id
where card_versions.id = :card_version_id;

-- name: other_versions
select other_versions
from _batch_summary
where
    suite = :suite and variant = :variant and model = :model and harness = :harness
    and batch is :batch and not is_oracle;
