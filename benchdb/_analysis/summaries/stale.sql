-- What has changed in the suite that is being refreshed.
drop table if exists temp.stale_cards;
create temp table stale_cards (card text primary key) without rowid;

drop table if exists temp.stale_models;
create temp table stale_models (model text primary key) without rowid;
