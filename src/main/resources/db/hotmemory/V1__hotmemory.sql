-- The schema of hotmemory's Postgres backend, version 1.
-- Run it in one transaction, with an empty schema first on the search path.

create extension if not exists vector with schema public;

select set_config('search_path', format('%I, %s, pg_temp', current_schema(), extnamespace::regnamespace), true)
from pg_extension where extname = 'vector';

-- Tables ---------------------------------------------------------------------------------------------------------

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

-- The rows of a scope lie all over the table, between those of other scopes. This index keeps what a search reads of
-- them side by side, so that it need not visit the table. An entry holds 2,700 bytes; larger rows are only pointed to.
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

-- Shared parts, which the planner inlines ------------------------------------------------------------------------

create type filter as (
    kinds text[], subject text, actor text, tags text[],
    valid_from tstzrange, valid_until tstzrange, created_at tstzrange, expired_at tstzrange);

-- The planner takes a range with no bounds to hold anything, even a null, so that is ruled out by name.
create function matches(r records, f filter) returns boolean language sql immutable as $$
    select r.kind = any (f.kinds)
        and (f.subject is null or r.subject = f.subject)
        and (f.actor is null or r.actor = f.actor)
        and (f.tags is null or r.tags @> f.tags)
        and (f.valid_from is null or (f.valid_from @> r.valid_from and r.valid_from is not null))
        and (f.valid_until is null or (f.valid_until @> r.valid_until and r.valid_until is not null))
        and (f.created_at is null or f.created_at @> r.created_at)
        and (f.expired_at is null or (f.expired_at @> r.expired_at and r.expired_at is not null))
$$;

create function is_listed(r records, at timestamptz) returns boolean language sql immutable as $$
    select r.superseded_by is null and (r.forget_after is null or r.forget_after > at)
$$;

create function has_begun(r records, at timestamptz) returns boolean language sql immutable as $$
    select coalesce(r.valid_from <= at, r.revision = 1 or r.created_at <= at)
$$;

create function frequency(terms jsonb, term text) returns int language sql immutable as $$
    select coalesce((terms ->> term)::int, 1)
$$;

-- The first path after this one and all below it: '0' follows '/'.
create function past(path text) returns text language sql immutable as $$
    select left(path, -1) || '0'
$$;

-- The rows of some scopes. Here and below, `offset 0` makes the planner look up one key or range at a time.
create function in_scopes(scopes jsonb) returns setof records language sql stable as $$
    select r.* from jsonb_to_recordset(scopes) s (tenant text, path text), lateral (
        select * from records r where r.tenant = s.tenant and r.path >= s.path and r.path < past(s.path) offset 0) r
$$;

-- What a search reads of the rows that it ranks: of each key the current revision, or the one that held at `as_of`.
-- A `plain` search has no `as_of` and filters by kind alone.
create function selected(scopes jsonb, f filter, kinds text[], at timestamptz, as_of timestamptz, plain boolean)
returns table (episode boolean, id text, created_at timestamptz, words int, vector vector, cue_vector vector,
    terms jsonb, thread bigint, place bigint)
language sql stable as $$
    select r.kind = 'episode', r.id, r.created_at, r.words, r.vector, r.cue_vector, r.terms, r.thread, r.place
    from jsonb_to_recordset(scopes) s (tenant text, path text), lateral (
        select kind, id, created_at, words, vector, cue_vector, terms, thread, place from records r
        where plain and r.scope >= s.tenant || s.path and r.scope < past(s.tenant || s.path)
            and small and is_listed(r, at) and kind = any (kinds)
        union all
        select kind, id, created_at, words, vector, cue_vector, terms, thread, place from records r
        where plain and r.scope >= s.tenant || s.path and r.scope < past(s.tenant || s.path)
            and not small and is_listed(r, at) and kind = any (kinds)
        union all
        select kind, id, created_at, words, vector, cue_vector, terms, thread, place from records r
        where not plain and r.tenant = s.tenant and r.path >= s.path and r.path < past(s.path) and matches(r, f)
            and kind = any (kinds) and case when as_of is null then is_listed(r, at)
                else has_begun(r, as_of) and (r.valid_until is null or r.valid_until > as_of) and (
                    select not bool_or((l.revision > r.revision and has_begun(l, as_of))
                        or (l.superseded_by is null and not is_listed(l, at)))
                    from records l
                    where (l.tenant, l.path, l.key) = (r.tenant, r.path, r.key) and l.revision >= r.revision)
                end
        offset 0) r
$$;

-- An id is tenant || path || key || '@' || revision, and a key holds neither / nor @.
create function with_id(wanted text) returns setof records language sql stable as $$
    select r.* from (select split_part(wanted, '/', 1) as tenant, split_part(wanted, '/', -1) as last) k, records r
    where r.tenant = k.tenant and r.key = split_part(k.last, '@', 1) and r.revision = split_part(k.last, '@', 2)::bigint
        and r.path = substr(left(wanted, -length(k.last)), length(k.tenant) + 1)
    offset 0
$$;

-- A record as the library reads it.
create function wire(r records, with_vectors boolean) returns json language sql stable as $$
    select json_build_array(
        r.id, r.kind, r.subject, r.content, r.cues, r.payload, r.tags, r.sources, r.actor, r.created_at, r.observed_at,
        r.valid_from, r.valid_until, r.expired_at, r.superseded_by, r.forget_after, r.forget_reason,
        case when with_vectors then encode(vector_send(r.vector), 'base64') end,
        case when with_vectors then encode(vector_send(r.cue_vector), 'base64') end)
$$;

create function named_states(keys jsonb) returns setof json language sql stable as $$
    select json_build_object('state', s) from jsonb_to_recordset(keys) k (tenant text, path text, name text), lateral (
        select * from states s where (s.tenant, s.path, s.name) = (k.tenant, k.path, k.name) offset 0) s
$$;

-- Writes ---------------------------------------------------------------------------------------------------------

-- Takes the locks that keep a commit's states as they are until it ends, in one order, so that it cannot deadlock.
-- Checks share a lock. Entries share 512 locks, which bounds the server's lock table, and lock -1 is for erasures.
create function lock_states(_request jsonb) returns void language plpgsql as $$
begin
    perform case when exclusive then pg_advisory_xact_lock('states'::regclass::int, number)
        else pg_advisory_xact_lock_shared('states'::regclass::int, number) end
    from (
        select -1 as number, _request ? 'erasures' as exclusive
        union all
        select (hashtext(s.tenant || s.path || s.name) & 255) + 256 * (s.tenant = '')::int, bool_or(s.writes)
        from jsonb_to_recordset(_request -> 'states') s (tenant text, path text, name text, writes boolean)
        group by 1
        order by 1) locks;
end $$;

-- Answers with the numbers of the keys and states that are not as expected, or with null. Locks the others' rows.
create function lost_slots(_request jsonb) returns json language plpgsql as $$
declare
    _keys bigint[] := array(
        select k.n - 1
        from rows from (jsonb_to_recordset(_request -> 'keys')
            as (tenant text, path text, key text, revision bigint, created_at timestamptz))
            with ordinality k (tenant, path, key, revision, created_at, n)
        where case when k.revision is null
            then (select true from records r where (r.tenant, r.path, r.key) = (k.tenant, k.path, k.key) limit 1)
            else (select r.superseded_by is null and r.created_at = k.created_at from records r
                where (r.tenant, r.path, r.key, r.revision) = (k.tenant, k.path, k.key, k.revision)
                for update) is not true
            end);
    _states bigint[] := array(
        select k.n - 1
        from rows from (jsonb_to_recordset(_request -> 'states') as (tenant text, path text, name text, expected bigint))
            with ordinality k (tenant, path, name, expected, n)
        where k.expected <> coalesce(
            (select s.version from states s where (s.tenant, s.path, s.name) = (k.tenant, k.path, k.name)), 0));
begin
    return case when _keys <> '{}' or _states <> '{}' then json_build_object('keys', _keys, 'states', _states) end;
end $$;

create function erase_scopes(_scopes jsonb) returns bigint language plpgsql as $$
declare
    _scope record;
    _erased bigint := 0;
    _count bigint;
begin
    for _scope in select * from jsonb_to_recordset(_scopes) s (tenant text, path text) loop
        delete from records where tenant = _scope.tenant and path >= _scope.path and path < past(_scope.path);
        get diagnostics _count = row_count;
        _erased := _erased + _count;
        delete from states where tenant = _scope.tenant and path >= _scope.path and path < past(_scope.path);
    end loop;
    return _erased;
end $$;

create function write_records(_removed jsonb, _rows jsonb, _vectors vector[], _cue_vectors vector[])
returns void language plpgsql as $$
begin
    if _removed is not null then
        delete from records where ctid = any (array(
            select r.ctid
            from jsonb_to_recordset(_removed) k (tenant text, path text, key text, first bigint, last bigint), lateral (
                select r.ctid from records r
                where (r.tenant, r.path, r.key) = (k.tenant, k.path, k.key) and r.revision between k.first and k.last
                offset 0) r));
    end if;
    insert into records
    select revision, created_at, superseded_by, forget_after, words,
        2 * octet_length(tenant || path || key) + pg_column_size(terms)
            + coalesce(pg_column_size(vector), 0) + coalesce(pg_column_size(cue_vector), 0) < 2560,
        kind, tenant || path, tenant || path || key || '@' || revision, vector, cue_vector, terms, thread, place,
        fingerprint, links, observed_at, valid_from, valid_until, expired_at, tenant, path, key, coalesce(subject, ''),
        coalesce(actor, ''), content, coalesce(payload, '{}'), coalesce(forget_reason, ''), coalesce(cues, '{}'),
        coalesce(tags, '{}'), coalesce(sources, '{}')
    from rows from (unnest(_vectors), unnest(_cue_vectors), jsonb_to_recordset(_rows) as (
        revision bigint, created_at timestamptz, superseded_by bigint, forget_after timestamptz, words int, kind text,
        terms jsonb, thread bigint, place bigint, fingerprint bigint, links bigint[], observed_at timestamptz,
        valid_from timestamptz, valid_until timestamptz, expired_at timestamptz, tenant text, path text, key text,
        subject text, actor text, content text, payload text, forget_reason text, cues text[], tags text[], sources text[]))
        r (vector, cue_vector);
end $$;

create function write_states(_states jsonb) returns void language plpgsql as $$
begin
    delete from states where ctid = any (array(
        select (select s.ctid from states s where (s.tenant, s.path, s.name) = (k.tenant, k.path, k.name))
        from jsonb_to_recordset(_states) k (tenant text, path text, name text, writes boolean) where k.writes));
    insert into states select * from jsonb_populate_recordset(null::states, _states) s where s.value is not null;
end $$;

-- Applies a commit, or a part of a large one, and answers {erased}; or writes nothing and answers {lost}.
create function apply_commit(_request jsonb, _rows jsonb, _vectors vector[], _cue_vectors vector[])
returns setof json language plpgsql set lock_timeout = '10s' as $$
declare
    _lost json;
    _erased bigint;
begin
    if current_setting('transaction_isolation') <> 'read committed' then
        raise invalid_transaction_state using message = 'hotmemory writes at the isolation level read committed';
    end if;
    if current_setting('synchronous_commit') = 'off' then
        perform set_config('synchronous_commit', 'on', true);
    end if;
    perform lock_states(_request);
    for attempt in 1..5 loop
        begin
            _lost := lost_slots(_request);
            if _lost is not null then
                return next json_build_object('lost', _lost);
                return;
            end if;
            _erased := case when _request ? 'erasures' then erase_scopes(_request -> 'erasures') else 0 end;
            perform write_records(_request -> 'removed', _rows, _vectors, _cue_vectors);
            exit;
        exception when unique_violation or deadlock_detected then
            -- Another writer made one of the new keys first. The next check names it.
            if attempt = 5 then raise; end if;
        end;
    end loop;
    if _request -> 'states' @> '[{"writes": true}]' then
        perform write_states(_request -> 'states');
    end if;
    if _request ? 'writer' then
        insert into receipts as r values ((_request ->> 'writer')::uuid, (_request -> 'number')::bigint, _erased)
        on conflict (writer) do update set number = excluded.number, erased = excluded.erased, used_at = now()
        where r.number < excluded.number;
        if not found then
            raise query_canceled using message = 'its writer called this commit off';
        end if;
    end if;
    return next json_build_object('erased', _erased);
end $$;

-- Answers {erased} if the commit landed. Otherwise `erased` is null, and the commit can no longer land.
create function settle_commit(_request jsonb) returns setof json language plpgsql as $$
begin
    return query
    insert into receipts as r values ((_request ->> 'writer')::uuid, (_request -> 'number')::bigint, null)
    on conflict (writer) do update
    set number = greatest(r.number, excluded.number), erased = case when r.number >= excluded.number then r.erased end,
        used_at = now()
    returning json_build_object('erased', r.erased);
end $$;

-- Gives the store the embedder's model if it has none, and answers with the settings.
create function open_store(_request jsonb) returns setof json language plpgsql as $$
begin
    if not current_setting('transaction_read_only')::boolean then
        update settings set model = _request ->> 'model', dimensions = (_request -> 'dimensions')::int
        where model is null and _request ? 'model';
        delete from receipts where used_at < now() - interval '7 days';
    end if;
    return query select to_json(s) from settings s;
end $$;

-- Reads. Each is stable, so all its statements see one snapshot. --------------------------------------------------

create function look_up(_request jsonb) returns setof json language plpgsql stable as $$
declare
    _vectors boolean := _request -> 'vectors';
begin
    return query select * from named_states(_request -> 'states');
    if _request ? 'keys' then -- the last `take` revisions up to `last`; a null stands for no bound
        return query select wire(r, _vectors)
        from jsonb_to_recordset(_request -> 'keys') k (tenant text, path text, key text, last bigint, take int), lateral (
            select * from records r
            where (r.tenant, r.path, r.key) = (k.tenant, k.path, k.key)
                and r.revision between coalesce(k.last, 0) and coalesce(k.last, 9223372036854775807)
            order by r.revision desc limit k.take) r;
    end if;
    -- Digests can collide, so these compare the scope too.
    if _request ? 'twins' then
        return query select wire(r, _vectors)
        from jsonb_to_recordset(_request -> 'twins') k (tenant text, path text, digest bigint), lateral (
            select * from records r where r.fingerprint = k.digest offset 0) r
        where (r.tenant, r.path) = (k.tenant, k.path);
    end if;
    if _request ? 'cited' then
        return query select wire(r, _vectors) from (
            select distinct on (r.id) r.*
            from jsonb_to_recordset(_request -> 'cited') k (tenant text, path text, digest bigint), lateral (
                select * from records r where r.links @> array[k.digest] offset 0) r
            where (r.tenant, r.path) = (k.tenant, k.path)) r;
    end if;
    if _request ? 'turns' then
        return query select wire(r, _vectors)
        from jsonb_to_recordset(_request -> 'turns') k (tenant text, path text, digest bigint, first bigint, last bigint),
            lateral (select * from records r where r.thread = k.digest and r.place between k.first and k.last offset 0) r
        where (r.tenant, r.path) = (k.tenant, k.path) and r.superseded_by is null;
    end if;
    if _request ? 'tagged' then
        return query select wire(r, _vectors)
        from jsonb_to_recordset(_request -> 'tagged') k (scopes jsonb, tag text, at timestamptz, take int), lateral (
            select r.* from jsonb_to_recordset(k.scopes) s (tenant text, path text, digest bigint), lateral (
                select * from records r where r.links @> array[s.digest] offset 0) r
            where r.tenant = s.tenant and starts_with(r.path, s.path) and k.tag = any (r.tags) and is_listed(r, k.at)
            order by r.created_at desc, r.id limit k.take) r;
    end if;
end $$;

-- The next listed rows of one scope, or of the store if the tenant is null.
create function newest_in(_tenant text, _path text, _request jsonb) returns setof records language plpgsql stable as $$
declare
    _filter filter := jsonb_populate_record(null::filter, _request -> 'filter');
    _at timestamptz := _request ->> 'at';
    _forget_before timestamptz := _request ->> 'forget_before';
    _after records := jsonb_populate_record(null::records, _request -> 'after');
    _take int := _request -> 'take';
begin
    return query select * from records r
    where (_tenant is null or (r.tenant = _tenant and r.path >= _path and r.path < past(_path)))
        and is_listed(r, _at) and matches(r, _filter) and (_forget_before is null or r.forget_after < _forget_before)
        and (_after.id is null
            or (r.created_at <= _after.created_at and (r.created_at < _after.created_at or r.id > _after.id)))
    order by r.created_at desc, r.id limit _take;
end $$;

-- The next rows of one scope, or of the store if the tenant is null, in the order of the primary key.
create function next_in(_tenant text, _path text, _request jsonb) returns setof records language plpgsql stable as $$
declare
    _filter filter := jsonb_populate_record(null::filter, _request -> 'filter');
    _every boolean := _request -> 'every';
    _forget_before timestamptz := _request ->> 'forget_before';
    _after records := jsonb_populate_record(null::records,
        coalesce(_request -> 'after', jsonb_build_object('tenant', '', 'path', _path, 'key', '', 'revision', 0)));
    _take int := _request -> 'take';
begin
    return query select * from records r
    where case when _tenant is null
        then (r.tenant, r.path, r.key, r.revision) > (_after.tenant, _after.path, _after.key, _after.revision)
        else r.tenant = _tenant and r.path < past(_path)
            and (r.path, r.key, r.revision) > (_after.path, _after.key, _after.revision) end
        -- Not `is null`, which would let the planner take a partial index and sort the whole scope for every page.
        and (_every or coalesce(r.superseded_by, 0) = 0)
        and matches(r, _filter) and (_forget_before is null or r.forget_after < _forget_before)
    order by r.tenant, r.path, r.key, r.revision limit _take;
end $$;

-- A page of a scan, cut short after 8 MB of content. Only a scan of the newest has more than one scope.
create function scan_records(_request jsonb) returns setof json language plpgsql stable as $$
declare
    _page records[];
begin
    if (_request -> 'newest')::boolean then
        _page := array(
            select r
            from jsonb_to_recordset(_request -> 'scopes') s (tenant text, path text), newest_in(s.tenant, s.path, _request) r
            order by r.created_at desc, r.id collate "C" limit (_request -> 'take')::int);
    else
        _page := array(select r from next_in(_request #>> '{scopes,0,tenant}', _request #>> '{scopes,0,path}', _request) r);
    end if;
    return query select wire(r, (_request -> 'vectors')::boolean) from (
        select r, sum(octet_length(r.content)) over (rows between unbounded preceding and 1 preceding) as before
        from unnest(_page) r) page
    where coalesce(before, 0) < 8000000;
end $$;

-- A page of the states of one scope, or of every scope if the tenant is null.
create function scan_states(_request jsonb) returns setof json language plpgsql stable as $$
declare
    _tenant text := _request ->> 'tenant';
    _path text := _request ->> 'path';
    _prefix text := _request ->> 'prefix';
    _after states := jsonb_populate_record(null::states,
        coalesce(_request -> 'after', jsonb_build_object('tenant', '', 'path', _path, 'name', '')));
    _first boolean := not _request ? 'after';
    _take int := _request -> 'take';
begin
    return query select json_build_object('state', s) from states s
    where case when _tenant is null
        then s.tenant <> '' and (s.tenant, s.path, s.name) >= (_after.tenant, _after.path, _after.name)
        else s.tenant = _tenant and s.path < past(_path) and (s.path, s.name) >= (_after.path, _after.name) end
        and (_first or (s.tenant, s.path, s.name) <> (_after.tenant, _after.path, _after.name))
        and starts_with(s.name, _prefix)
    order by s.tenant, s.path, s.name limit _take;
end $$;

create function count_records(_request jsonb) returns setof json language plpgsql stable as $$
declare
    _scopes jsonb := coalesce(_request -> 'scopes',
        (select jsonb_agg(s) from (select distinct tenant, '/' as path from records) s));
    _at timestamptz := _request ->> 'at';
begin
    return query select to_json(c) from (
        select r.tenant, r.path, r.kind, count(*) filter (where is_listed(r, _at)) as listed, max(r.created_at) as last_write
        from in_scopes(_scopes) r group by 1, 2, 3) c;
end $$;

-- Searches. Both scan their scopes exactly: an approximate index would let a large neighbour crowd out a small scope.

-- The nearest rows of each pool, newest first among equals.
create function search_nearest(_request jsonb, _vectors vector[]) returns setof json language plpgsql stable as $$
declare
    _query vector := _vectors[array_lower(_vectors, 1)];
    _scopes jsonb := _request -> 'scopes';
    _filter filter := jsonb_populate_record(null::filter, _request -> 'filter');
    _at timestamptz := _request ->> 'at';
    _as_of timestamptz := _request ->> 'as_of';
    _plain boolean := _request -> 'plain';
    _depth int := _request -> 'depth';
    _kinds text[];
begin
    return query select * from named_states(_request -> 'states');
    for _episodes in 0..1 loop
        _kinds := case when _episodes = 0 then array_remove(_filter.kinds, 'episode') else '{episode}' end;
        continue when _query is null or not _kinds && _filter.kinds;
        return query
        select json_build_object('episode', _episodes = 1, 'record', wire(r, false), 'distance', m.distance) from (
            select s.id, s.vector <=> _query as distance from selected(_scopes, _filter, _kinds, _at, _as_of, _plain) s
            order by distance, s.created_at desc, s.id collate "C" limit _depth) m, with_id(m.id) r
        where m.distance is not null;
    end loop;
end $$;

-- The statistics of each pool, and its best rows by content, by cues and by BM25, with the turns around the very best.
create function search_candidates(_request jsonb, _vectors vector[]) returns setof json language plpgsql stable as $$
declare
    _query vector := _vectors[array_lower(_vectors, 1)];
    _scopes jsonb := _request -> 'scopes';
    _filter filter := jsonb_populate_record(null::filter, _request -> 'filter');
    _at timestamptz := _request ->> 'at';
    _as_of timestamptz := _request ->> 'as_of';
    _terms text[] := array(select jsonb_array_elements_text(_request -> 'terms'));
    _kinds text[] := _filter.kinds;
    _plain boolean := _request -> 'plain';
    _depth int := _request -> 'depth';
    _seeds int := _request -> 'seeds';
    _radius int := _request -> 'radius';
    _k1 float8 := _request -> 'k1';
    _b float8 := _request -> 'b';
begin
    return query select * from named_states(_request -> 'states');
    return query
    with measured as materialized (
        select r.episode, r.id collate "C", r.words, r.thread, r.place,
            r.vector <=> _query as distance, r.cue_vector <=> _query as cue_distance,
            case when r.terms ?| _terms then r.terms || '{}' end as terms -- || fetches a large value once
        from selected(_scopes, _filter, _kinds, _at, _as_of, _plain) r),
    pools as materialized (
        select episode, count(*) as size, avg(words::float8) as mean_words,
            avg(distance) as mean_distance, stddev_pop(distance) as distance_deviation
        from measured group by episode),
    hits as materialized (
        select *, (count(*) over (partition by episode, term))::float8 as rows_with from (
            select episode, id, words, thread, place, term, frequency(terms, term)::float8 as frequency
            from (select *, unnest(_terms) collate "C" as term from measured where terms is not null offset 0) m
            where terms ? term offset 0) h),
    best as materialized (
        select b.* from pools p, lateral (
            (select id, thread, place, row_number() over () <= _seeds as seed from (
                select id, thread, place from measured m where m.episode = p.episode and distance is not null
                order by distance, id limit _depth) by_content)
            union all
            (select id, thread, place, row_number() over () <= _seeds from (
                select id, thread, place from hits h where h.episode = p.episode
                group by id, thread, place
                -- The cast drops the last bits of a sum, which depend on its order, so that equal rows tie.
                order by sum(ln(1 + (p.size - rows_with + 0.5) / (rows_with + 0.5)) * frequency * (_k1 + 1)
                    / (frequency + _k1 * (1 - _b + _b * words / greatest(p.mean_words, 1))))::float4 desc, id
                limit _depth) by_text)
            union all
            (select id, thread, place, false from measured m where m.episode = p.episode and cue_distance is not null
                order by cue_distance, id limit _depth)) b),
    candidates as (
        select id from best
        union
        select id from measured where thread is not null and (thread, place) in (
            select thread, place + step from best, generate_series(-_radius, _radius) step
            where seed and place between -1e18::bigint and 1e18::bigint) is true)
    select to_json(p) from (
        select *, (select json_object_agg(term, rows_with) from (
            select distinct term, rows_with from hits h where h.episode = pools.episode) t) as rows_with
        from pools) p
    union all
    select json_build_object('episode', r.kind = 'episode', 'record', wire(r, false), 'distance', r.vector <=> _query,
        'cue_distance', r.cue_vector <=> _query, 'words', r.words, 'frequencies', (
            select json_object_agg(term, frequency(r.terms, term))
            from (select unnest(_terms) as term) t where r.terms ? term))
    from candidates c, with_id(c.id) r;
end $$;

-- The functions that the library calls carry their own settings, so that none of the session's can change an answer.
-- Their plans are made once, often while the tables are still small, so a scan of a whole table is ruled out. Scans
-- plan for each call, because the best index depends on the share of its tenant that a scope holds. They use no
-- bitmap, which would read and sort the whole scope for every page.
do $$
declare
    _name text;
begin
    foreach _name in array array['apply_commit', 'settle_commit', 'open_store', 'look_up', 'scan_records', 'scan_states',
            'count_records', 'search_nearest', 'search_candidates'] loop
        execute format($set$alter function %I.%I set search_path from current set timezone = 'UTC' set extra_float_digits = 1
            set jit = off set work_mem = '32MB' set enable_bitmapscan = %s set enable_seqscan = off set plan_cache_mode = %s$set$,
            current_schema(), _name, _name not similar to '(search|scan)%',
            case when _name like 'scan%' then 'force_custom_plan' else 'force_generic_plan' end);
    end loop;
end $$;
