-- The tables of hotmemory's Postgres backend, version 1. Run the numbered scripts in order and then R__functions.sql,
-- each in a transaction, with the memory's schema first on the search path.

create extension if not exists vector with schema public;

select set_config('search_path', format('%I, %s, pg_temp', current_schema(), extnamespace::regnamespace), true)
from pg_extension where extname = 'vector';

create table settings (version int not null, model text, dimensions int);
insert into settings (version) values (1);

-- One row for each revision. The scope acme/alice is the tenant 'acme' and the path '/alice/', so a scope and all
-- below it are one range of the primary key. The "C" collation compares bytes, whatever the database's locale.
create table records (
    revision      bigint not null,
    created_at    timestamptz not null,
    superseded_by bigint,           -- the next revision
    forget_after  timestamptz,
    words         int not null,     -- the length for BM25
    small         boolean not null, -- whether records_search can hold it
    kind          text collate "C" not null,
    scope         text collate "C" not null, -- tenant || path
    id            text collate "C" not null,
    vector        vector,
    cue_vector    vector,
    terms         jsonb not null,   -- how often it has each term; null, which takes no space, for once
    thread        bigint,           -- a digest of a turn's scope and conversation
    place         bigint,           -- a turn's number in its conversation
    fingerprint   bigint,           -- a digest of a fact's scope, subject and content
    links         bigint[],         -- digests of a current row's tags, and of the keys that it cites
    observed_at   timestamptz,
    valid_from    timestamptz,
    valid_until   timestamptz,
    expired_at    timestamptz,
    tenant        text collate "C" not null,
    path          text collate "C" not null,
    key           text collate "C" not null,
    subject       text not null,
    actor         text not null,
    content       text not null,
    payload       text not null,
    forget_reason text not null,
    cues          text[] not null,
    tags          text[] not null,
    sources       text[] not null,
    primary key (tenant, path, key, revision)
) with (toast_tuple_target = 8160); -- A search reads every vector of its scope, so they stay in the row if they fit.

alter table records alter terms set storage external;

create index records_search on records (kind, scope)
    include (words, forget_after, created_at, id, vector, cue_vector, terms, thread, place)
    where superseded_by is null and small;
create index records_search_large on records (kind, scope) where superseded_by is null and not small;

create index records_newest on records (tenant, created_at) where superseded_by is null;
create index records_twins on records (fingerprint) where fingerprint is not null;
create index records_turns on records (thread, place) where thread is not null;
create index records_links on records using gin (links) with (gin_pending_list_limit = 256) where links is not null;
create index records_lapsing on records (forget_after) where forget_after is not null;

-- Versioned entries that are not records. Those of the store itself have an empty tenant and path.
create table states (
    tenant  text collate "C" not null,
    path    text collate "C" not null,
    name    text collate "C" not null,
    version bigint not null,
    value   text not null,
    primary key (tenant, path, name)
);

-- Statistics hold samples of a column, which would outlive an erasure, and cost time to gather. Only scans read any.
do $$
declare
    _column record;
begin
    for _column in
        select attrelid::regclass as in_table, attname as name from pg_attribute
        where attrelid in ('records'::regclass, 'states'::regclass) and attnum > 0
            and attname not in ('tenant', 'path', 'created_at', 'superseded_by', 'forget_after')
    loop
        execute format('alter table %s alter %I set statistics 0', _column.in_table, _column.name);
    end loop;
end $$;

-- The last commit of each writer, for one that lost its connection. A null `erased` means that it was called off.
create table receipts (
    writer  uuid primary key,
    number  bigint not null,
    erased  bigint,
    used_at timestamptz not null default now()
) with (fillfactor = 50);

create type filter as (
    kinds text[], subject text, actor text, tags text[],
    valid_from tstzrange, valid_until tstzrange, created_at tstzrange, expired_at tstzrange);
