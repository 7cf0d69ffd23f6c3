-- The functions of hotmemory's Postgres backend. It can be run again, and has to be after each numbered script.

select set_config('search_path', format('%I, %s, pg_temp', current_schema(), extnamespace::regnamespace), true)
from pg_extension where extname = 'vector';

-- Shared parts, which the planner inlines ------------------------------------------------------------------------

-- The planner takes a range with no bounds to hold anything, even a null, so that is ruled out by name.
create or replace function matches(r records, f filter) returns boolean language sql immutable as $$
    select r.kind = any (f.kinds)
        and (f.subject is null or r.subject = f.subject)
        and (f.actor is null or r.actor = f.actor)
        and (f.tags is null or r.tags @> f.tags)
        and (f.valid_from is null or (f.valid_from @> r.valid_from and r.valid_from is not null))
        and (f.valid_until is null or (f.valid_until @> r.valid_until and r.valid_until is not null))
        and (f.created_at is null or f.created_at @> r.created_at)
        and (f.expired_at is null or (f.expired_at @> r.expired_at and r.expired_at is not null))
$$;

create or replace function is_listed(r records, at timestamptz) returns boolean language sql immutable as $$
    select r.superseded_by is null and (r.forget_after is null or r.forget_after > at)
$$;

create or replace function has_begun(r records, at timestamptz) returns boolean language sql immutable as $$
    select coalesce(r.valid_from <= at, r.revision = 1 or r.created_at <= at)
$$;

create or replace function frequency(terms jsonb, term text) returns int language sql immutable as $$
    select coalesce((terms ->> term)::int, 1)
$$;

-- The first path after this one and all below it: '0' follows '/'.
create or replace function past(path text) returns text language sql immutable as $$
    select left(path, -1) || '0'
$$;

create or replace function is_within(r records, tenant text, path text) returns boolean language sql immutable as $$
    select r.tenant = is_within.tenant and r.path >= is_within.path and r.path < past(is_within.path)
$$;

-- The same for current rows. Only records_current has `scope`, so no statistics can lead the planner to a slower index.
create or replace function is_current_in(r records, scope text) returns boolean language sql immutable as $$
    select r.scope >= is_current_in.scope and r.scope < past(is_current_in.scope) and r.superseded_by is null
$$;

create or replace function bucket(scope text) returns int language sql immutable as $$
    select hashtext(scope collate "C") & 65535
$$;

-- The rows of some scopes. Here and below, `offset 0` makes the planner look up one key or range at a time.
create or replace function in_scopes(scopes jsonb) returns setof records language sql stable as $$
    select r.* from jsonb_to_recordset(scopes) s (tenant text, path text), lateral (
        select * from records r where is_within(r, s.tenant, s.path) offset 0) r
$$;

-- What a search reads of the rows that it ranks: of each key the current revision, or the one that held at `as_of`.
create or replace function selected(scopes jsonb, f filter, kinds text[], at timestamptz, as_of timestamptz)
returns table (tid tid, episode boolean, id text, created_at timestamptz, words int, vector vector, cue_vector vector,
    terms jsonb, thread bigint, place bigint)
language sql stable as $$
    select r.ctid, r.kind = 'episode', r.id, r.created_at, r.words, r.vector, r.cue_vector, r.terms, r.thread, r.place
    from jsonb_to_recordset(scopes) s (tenant text, path text), lateral (
        select ctid, kind, id, created_at, words, vector, cue_vector, terms, thread, place from records r
        where as_of is null and is_current_in(r, s.tenant || s.path) and kind = any (kinds) and is_listed(r, at)
            and matches(r, f)
        union all
        select ctid, kind, id, created_at, words, vector, cue_vector, terms, thread, place from records r
        where as_of is not null and is_within(r, s.tenant, s.path) and kind = any (kinds) and matches(r, f)
            and has_begun(r, as_of) and (r.valid_until is null or r.valid_until > as_of)
            and case when r.superseded_by is null then is_listed(r, at) else (
                select not bool_or(has_begun(l, as_of) or (l.superseded_by is null and not is_listed(l, at)))
                from records l
                where (l.tenant, l.path, l.key) = (r.tenant, r.path, r.key) and l.revision > r.revision) end
        offset 0) r
$$;

create or replace function at_tid(tid tid) returns setof records language sql stable as $$
    select * from records where ctid = tid offset 0
$$;

-- A record as the library reads it.
create or replace function wire(r records, with_vectors boolean) returns json language sql stable as $$
    select json_build_array(
        r.id, r.kind, r.subject, r.content, r.cues, r.payload, r.tags, r.sources, r.actor, r.created_at, r.observed_at,
        r.valid_from, r.valid_until, r.expired_at, r.superseded_by, r.forget_after, r.forget_reason,
        case when with_vectors then encode(vector_send(r.vector), 'base64') end,
        case when with_vectors then encode(vector_send(r.cue_vector), 'base64') end)
$$;

-- About how many bytes `wire` makes of a record with its vectors; at least 500.
create or replace function weight(r records) returns bigint language sql stable as $$
    select 500::bigint + octet_length(r.content) + octet_length(r.payload) + octet_length(r.subject)
        + pg_column_size(r.cues) + pg_column_size(r.tags) + pg_column_size(r.sources)
        + 2 * (coalesce(pg_column_size(r.vector), 0) + coalesce(pg_column_size(r.cue_vector), 0))
$$;

create or replace function named_states(keys jsonb) returns setof json language sql stable as $$
    select json_build_object('state', s) from jsonb_to_recordset(keys) k (tenant text, path text, name text), lateral (
        select * from states s where (s.tenant, s.path, s.name) = (k.tenant, k.path, k.name) offset 0) s
$$;

-- Writes ---------------------------------------------------------------------------------------------------------

-- Takes the locks that keep a commit's states as they are until it ends, in one order, so that it cannot deadlock.
-- Checks share a lock. Entries share 512 locks, which bounds the server's lock table, and lock -1 is for erasures.
create or replace function lock_states(_request jsonb) returns void language plpgsql as $$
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
-- Keys that should be new are looked up only if `_thorough`, as storing one that is not fails anyway.
create or replace function lost_slots(_request jsonb, _thorough boolean) returns json language plpgsql as $$
declare
    _keys bigint[] := '{}';
    _states bigint[] := array(
        select k.n - 1
        from rows from (jsonb_to_recordset(_request -> 'states') as (tenant text, path text, name text, expected bigint))
            with ordinality k (tenant, path, name, expected, n)
        where k.expected <> coalesce(
            (select s.version from states s where (s.tenant, s.path, s.name) = (k.tenant, k.path, k.name)), 0));
begin
    if _thorough or _request @? '$.keys[*].revision' then
        _keys := array(
            select k.n - 1
            from rows from (jsonb_to_recordset(_request -> 'keys')
                as (tenant text, path text, key text, revision bigint, created_at timestamptz))
                with ordinality k (tenant, path, key, revision, created_at, n)
            where case when k.revision is not null then (
                    select r.superseded_by is null and r.created_at = k.created_at from records r
                    where (r.tenant, r.path, r.key, r.revision) = (k.tenant, k.path, k.key, k.revision)
                    for update) is not true
                when _thorough then (
                    select true from records r where (r.tenant, r.path, r.key) = (k.tenant, k.path, k.key) limit 1)
                end);
    end if;
    return case when _keys <> '{}' or _states <> '{}' then json_build_object('keys', _keys, 'states', _states) end;
end $$;

-- Tells `changes_since` that keys are gone from these scopes, each given as tenant || path, and so from those above.
create or replace function count_deletions(_scopes text[]) returns void language plpgsql as $$
begin
    insert into deletions as d
    select distinct bucket(array_to_string(labels[1:depth], '/') || '/'), 1
    from unnest(_scopes) scope, string_to_array(scope, '/') labels, generate_series(1, cardinality(labels) - 1) depth
    order by 1
    on conflict (bucket) do update set commits = d.commits + 1;
end $$;

create or replace function erase_scopes(_scopes jsonb) returns bigint language plpgsql as $$
declare
    _scope record;
    _erased bigint := 0;
    _thinned text[];
begin
    for _scope in select * from jsonb_to_recordset(_scopes) s (tenant text, path text) loop
        with gone as (delete from records r where is_within(r, _scope.tenant, _scope.path) returning path)
        select _erased + count(*), array_agg(distinct _scope.tenant || path) into _erased, _thinned from gone;
        perform count_deletions(_thinned);
        delete from states where tenant = _scope.tenant and path >= _scope.path and path < past(_scope.path);
    end loop;
    return _erased;
end $$;

create or replace function write_records(_removed jsonb, _rows jsonb, _vectors vector[], _cue_vectors vector[])
returns void language plpgsql as $$
declare
    _written bigint := pg_current_xact_id()::text;
begin
    if _removed is not null then
        delete from records where ctid = any (array(
            select r.ctid
            from jsonb_to_recordset(_removed) k (tenant text, path text, key text, first bigint, last bigint), lateral (
                select r.ctid from records r
                where (r.tenant, r.path, r.key) = (k.tenant, k.path, k.key) and r.revision between k.first and k.last
                offset 0) r));
    end if;
    insert into records (revision, created_at, superseded_by, forget_after, written, words, kind, scope, id, vector,
        cue_vector, terms, thread, place, fingerprint, links, observed_at, valid_from, valid_until, expired_at, tenant, path,
        key, subject, actor, content, payload, forget_reason, cues, tags, sources)
    select revision, created_at, superseded_by, forget_after, _written, words,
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

create or replace function write_states(_states jsonb) returns void language plpgsql as $$
begin
    delete from states where ctid = any (array(
        select (select s.ctid from states s where (s.tenant, s.path, s.name) = (k.tenant, k.path, k.name))
        from jsonb_to_recordset(_states) k (tenant text, path text, name text, writes boolean) where k.writes));
    insert into states select * from jsonb_populate_recordset(null::states, _states) s where s.value is not null;
end $$;

-- Applies a commit, or a part of a large one, and answers {erased}; or writes nothing and answers {lost}.
create or replace function apply_commit(_request jsonb, _rows jsonb, _vectors vector[], _cue_vectors vector[])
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
            _lost := lost_slots(_request, attempt > 1);
            if _lost is not null then
                return next json_build_object('lost', coalesce(lost_slots(_request, true), _lost));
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
    if _request ? 'thinned' then
        perform count_deletions(array(select distinct jsonb_array_elements_text(_request -> 'thinned')));
    end if;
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
create or replace function settle_commit(_request jsonb) returns setof json language plpgsql as $$
begin
    return query
    insert into receipts as r values ((_request ->> 'writer')::uuid, (_request -> 'number')::bigint, null)
    on conflict (writer) do update
    set number = greatest(r.number, excluded.number), erased = case when r.number >= excluded.number then r.erased end,
        used_at = now()
    returning json_build_object('erased', r.erased);
end $$;

-- Gives the store the embedder's model if it has none, and answers with the settings.
create or replace function open_store(_request jsonb) returns setof json language plpgsql as $$
begin
    if not current_setting('transaction_read_only')::boolean then
        update settings set model = _request ->> 'model', dimensions = (_request -> 'dimensions')::int
        where model is null and _request ? 'model';
        delete from receipts where used_at < now() - interval '7 days';
    end if;
    return query select to_json(s) from settings s;
end $$;

-- Reads. Each is stable, so all its statements see one snapshot. --------------------------------------------------

create or replace function look_up(_request jsonb) returns setof json language plpgsql stable as $$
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
create or replace function newest_in(_tenant text, _path text, _request jsonb) returns setof records language plpgsql stable as $$
declare
    _filter filter := jsonb_populate_record(null::filter, _request -> 'filter');
    _at timestamptz := _request ->> 'at';
    _forget_before timestamptz := _request ->> 'forget_before';
    _after records := jsonb_populate_record(null::records, _request -> 'after');
    _take int := _request -> 'take';
    -- A small scope is read whole and sorted. The planner might go through all of its tenant's rows by age instead.
    _small boolean := _tenant is not null and not exists (
        select from records r where is_current_in(r, _tenant || _path) offset 3000);
begin
    return query select * from records r
    where case when _small then is_current_in(r, _tenant || _path) else _tenant is null or is_within(r, _tenant, _path) end
        and is_listed(r, _at) and matches(r, _filter) and (_forget_before is null or r.forget_after < _forget_before)
        and (_after.id is null
            or (r.created_at <= _after.created_at and (r.created_at < _after.created_at or r.id > _after.id)))
    order by r.created_at desc, r.id limit _take;
end $$;

-- The next rows of one scope, or of the store if the tenant is null, in the order of the primary key.
create or replace function next_in(_tenant text, _path text, _request jsonb) returns setof records language plpgsql stable as $$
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

-- A page of a scan, cut short after 8 MB. Only a scan of the newest has more than one scope.
create or replace function scan_records(_request jsonb) returns setof json language plpgsql stable as $$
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
        select r, sum(weight(r)) over (rows between unbounded preceding and 1 preceding) as before
        from unnest(_page) r) page
    where coalesce(before, 0) < 8000000;
end $$;

-- A page of the states of one scope, or of every scope if the tenant is null.
create or replace function scan_states(_request jsonb) returns setof json language plpgsql stable as $$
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

create or replace function count_records(_request jsonb) returns setof json language plpgsql stable as $$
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
create or replace function search_nearest(_request jsonb, _vectors vector[]) returns setof json language plpgsql stable as $$
declare
    _query vector := _vectors[array_lower(_vectors, 1)];
    _scopes jsonb := _request -> 'scopes';
    _filter filter := jsonb_populate_record(null::filter, _request -> 'filter');
    _at timestamptz := _request ->> 'at';
    _as_of timestamptz := _request ->> 'as_of';
    _depth int := _request -> 'depth';
    _kinds text[];
begin
    return query select * from named_states(_request -> 'states');
    for _episodes in 0..1 loop
        _kinds := case when _episodes = 0 then array_remove(_filter.kinds, 'episode') else '{episode}' end;
        continue when _query is null or not _kinds && _filter.kinds;
        return query
        select json_build_object('episode', _episodes = 1, 'record', wire(r, false), 'distance', m.distance) from (
            select s.tid, s.vector <=> _query as distance from selected(_scopes, _filter, _kinds, _at, _as_of) s
            order by distance, s.created_at desc, s.id collate "C" limit _depth) m, at_tid(m.tid) r
        where m.distance is not null;
    end loop;
end $$;

-- The statistics of each pool, and its best rows by content, by cues and by BM25, with the turns around the very best.
create or replace function search_candidates(_request jsonb, _vectors vector[]) returns setof json language plpgsql stable as $$
declare
    _query vector := _vectors[array_lower(_vectors, 1)];
    _scopes jsonb := _request -> 'scopes';
    _filter filter := jsonb_populate_record(null::filter, _request -> 'filter');
    _at timestamptz := _request ->> 'at';
    _as_of timestamptz := _request ->> 'as_of';
    _terms text[] := array(select jsonb_array_elements_text(_request -> 'terms'));
    _wanted jsonb := jsonb_object(_terms, _terms);
    _count int := cardinality(_terms);
    _kinds text[] := _filter.kinds;
    _depth int := _request -> 'depth';
    _seeds int := _request -> 'seeds';
    _radius int := _request -> 'radius';
    _k1 float8 := _request -> 'k1';
    _b float8 := _request -> 'b';
begin
    return query select * from named_states(_request -> 'states');
    return query
    with measured as materialized (
        select r.tid, r.episode, r.id collate "C", r.words, r.thread, r.place,
            r.vector <=> _query as distance, r.cue_vector <=> _query as cue_distance,
            case when r.terms ?| _terms then r.terms || '{}' end as terms -- || fetches a large value once
        from selected(_scopes, _filter, _kinds, _at, _as_of) r),
    pools as materialized (
        select episode, count(*) as size, avg(words::float8) as mean_words,
            avg(distance) as mean_distance, stddev_pop(distance) as distance_deviation
        from measured group by episode),
    hits as materialized (
        select tid, episode, id, words, thread, place, term, frequency(terms, term)::float8 as frequency
        from (
            -- Each row goes through the shorter list: the search's terms or its own.
            select *, unnest(_terms) collate "C" as term from measured where terms is not null and words >= _count
            union all
            select *, jsonb_object_keys(terms) collate "C" from measured where terms is not null and words < _count
            offset 0) m
        where case when words < _count then _wanted ? term else terms ? term end),
    spread as materialized (select episode, term, count(*)::float8 as rows_with from hits group by episode, term),
    best as materialized (
        select b.* from pools p, lateral (
            (select tid, thread, place, row_number() over () <= _seeds as seed from (
                select tid, thread, place from measured m where m.episode = p.episode and distance is not null
                order by distance, id limit _depth) by_content)
            union all
            (select tid, thread, place, row_number() over () <= _seeds from (
                select tid, thread, place from hits h join spread using (episode, term) where episode = p.episode
                group by tid, id, thread, place
                -- The cast drops the last bits of a sum, which depend on its order, so that equal rows tie.
                order by sum(ln(1 + (p.size - rows_with + 0.5) / (rows_with + 0.5)) * frequency * (_k1 + 1)
                    / (frequency + _k1 * (1 - _b + _b * words / greatest(p.mean_words, 1))))::float4 desc, id
                limit _depth) by_text)
            union all
            (select tid, thread, place, false from measured m where m.episode = p.episode and cue_distance is not null
                order by cue_distance, id limit _depth)) b),
    candidates as (
        select tid from best
        union
        select tid from measured where thread is not null and (thread, place) in (
            select thread, place + step from best, generate_series(-_radius, _radius) step
            where seed and place between -1e18::bigint and 1e18::bigint) is true)
    select to_json(p) from (
        select *, (select json_object_agg(term, rows_with) from spread s where s.episode = pools.episode) as rows_with
        from pools) p
    union all
    select json_build_object('episode', r.kind = 'episode', 'record', wire(r, false), 'distance', r.vector <=> _query,
        'cue_distance', r.cue_vector <=> _query, 'words', r.words, 'frequencies', (
            select json_object_agg(term, frequency(r.terms, term))
            from (select unnest(_terms) as term) t where r.terms ? term))
    from candidates c, at_tid(c.tid) r;
end $$;

-- For each scope that an instance keeps an index of: its new position, the current rows that were stored since the old
-- one, and if any key may be gone, all its keys. Without `rows`, the index has to be built anew. States follow.
--
-- A position has seen the transactions up to `newest`, the last that left a row there, except those `running`. It is not
-- the snapshot's own bound, since after a crash the numbers of transactions that stored nothing are used again.
-- `completed` only orders two positions.
create or replace function changes_since(_request jsonb) returns setof json language plpgsql stable as $$
declare
    _server text := extract(epoch from pg_postmaster_start_time()) || ' ' || pg_relation_filenode('records');
    _snapshot pg_snapshot := pg_current_snapshot();
    _next bigint := pg_snapshot_xmax(_snapshot)::text; -- Rows from a dump can have any number.
    _running bigint[] := string_to_array(split_part(_snapshot::text, ':', 3), ',');
    _mirror record;
    _changed tid[];
    _newest bigint;
    _bytes bigint;
    _deletions bigint;
    _rows json;
    _keys json;
begin
    for _mirror in select * from jsonb_to_recordset(_request -> 'mirrors')
            m (tenant text, path text, server text, newest bigint, running bigint[], deletions bigint) loop
        _deletions := coalesce((select commits from deletions where bucket = bucket(_mirror.tenant || _mirror.path)), 0);
        _rows := null;
        _keys := null;
        if _mirror.server is null then
            select max(written) into _newest from records r
            where is_current_in(r, _mirror.tenant || _mirror.path) and written < _next;
        elsif _mirror.server = _server then
            select array_agg(ctid), greatest(max(written), _mirror.newest), coalesce(sum(bytes), 0)
            into _changed, _newest, _bytes from (
                select ctid, written, weight(r) as bytes from records r
                where is_current_in(r, _mirror.tenant || _mirror.path)
                    and written > _mirror.newest and written < _next
                union all -- Before Postgres 17, `= any` would fetch every row of the scope.
                select late.* from unnest(_mirror.running) xid, lateral (
                    select ctid, written, weight(r) from records r
                    where is_current_in(r, _mirror.tenant || _mirror.path) and written = xid offset 0) late
                where xid <= _mirror.newest
                limit (_request -> 'bytes')::bigint / 500 + 1) changed;
            if _changed is null then
                _rows := '[]';
            elsif _bytes <= (_request -> 'bytes')::bigint then
                _rows := (select json_agg(wire(r, true)) from unnest(_changed) tid, at_tid(tid) r);
            end if;
            if _rows is not null and _deletions <> _mirror.deletions then
                _keys := array_to_json(array(select scope || key from records r
                    where is_current_in(r, _mirror.tenant || _mirror.path)));
            end if;
        end if;
        if pg_is_in_recovery() then -- A standby lists no running transactions, only the oldest.
            _newest := least(_newest, pg_snapshot_xmin(_snapshot)::text::bigint - 1);
        end if;
        return next json_build_object('rows', _rows, 'keys', _keys, 'position', json_build_object(
            'server', _server, 'newest', coalesce(_newest, 0), 'running', _running, 'deletions', _deletions,
            'completed', _next - cardinality(_running)));
    end loop;
    return query select * from named_states(_request -> 'states');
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
            'count_records', 'search_nearest', 'search_candidates', 'changes_since'] loop
        execute format($set$alter function %I.%I set search_path from current set timezone = 'UTC' set extra_float_digits = 1
            set jit = off set work_mem = '32MB' set enable_bitmapscan = %s set enable_seqscan = off set plan_cache_mode = %s$set$,
            current_schema(), _name, _name not similar to '(search|scan|changes)%',
            case when _name like 'scan%' then 'force_custom_plan' else 'force_generic_plan' end);
    end loop;
end $$;

-- Last, so that the library does not take a schema without these functions for a finished one.
update settings set version = 2;
