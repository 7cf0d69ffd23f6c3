-- Version 2: an instance can ask what has changed in a scope.

drop function if exists lost_slots, selected, with_id;
alter table records drop small; -- with its indexes

alter table records add written bigint not null default 0; -- the transaction that stored the row
alter table records alter written set statistics 0;
create index records_current on records (scope, kind, written) where superseded_by is null;

-- Counts the commits that deleted keys in a scope or below it. Scopes share buckets, so no label outlives an erasure.
create table deletions (bucket int primary key, commits bigint not null) with (fillfactor = 50);
