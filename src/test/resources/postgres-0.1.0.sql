--
-- PostgreSQL database dump
--


-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: hotmemory; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA hotmemory;


--
-- Name: filter; Type: TYPE; Schema: hotmemory; Owner: -
--

CREATE TYPE hotmemory.filter AS (
	kinds text[],
	subject text,
	actor text,
	tags text[],
	valid_from tstzrange,
	valid_until tstzrange,
	created_at tstzrange,
	expired_at tstzrange
);


--
-- Name: apply_commit(jsonb, jsonb, public.vector[], public.vector[]); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.apply_commit(_request jsonb, _rows jsonb, _vectors public.vector[], _cue_vectors public.vector[]) RETURNS SETOF json
    LANGUAGE plpgsql
    SET lock_timeout TO '10s'
    SET search_path TO 'hotmemory', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '1'
    SET jit TO 'off'
    SET work_mem TO '32MB'
    SET enable_bitmapscan TO 't'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


--
-- Name: count_records(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.count_records(_request jsonb) RETURNS SETOF json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'hotmemory', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '1'
    SET jit TO 'off'
    SET work_mem TO '32MB'
    SET enable_bitmapscan TO 't'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    _scopes jsonb := coalesce(_request -> 'scopes',
        (select jsonb_agg(s) from (select distinct tenant, '/' as path from records) s));
    _at timestamptz := _request ->> 'at';
begin
    return query select to_json(c) from (
        select r.tenant, r.path, r.kind, count(*) filter (where is_listed(r, _at)) as listed, max(r.created_at) as last_write
        from in_scopes(_scopes) r group by 1, 2, 3) c;
end $$;


--
-- Name: erase_scopes(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.erase_scopes(_scopes jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: frequency(jsonb, text); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.frequency(terms jsonb, term text) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$
    select coalesce((terms ->> term)::int, 1)
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: records; Type: TABLE; Schema: hotmemory; Owner: -
--

CREATE TABLE hotmemory.records (
    revision bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    superseded_by bigint,
    forget_after timestamp with time zone,
    words integer NOT NULL,
    small boolean NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    vector public.vector,
    cue_vector public.vector,
    terms jsonb NOT NULL,
    thread bigint,
    place bigint,
    fingerprint bigint,
    links bigint[],
    observed_at timestamp with time zone,
    valid_from timestamp with time zone,
    valid_until timestamp with time zone,
    expired_at timestamp with time zone,
    tenant text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL,
    actor text NOT NULL,
    content text NOT NULL,
    payload text NOT NULL,
    forget_reason text NOT NULL,
    cues text[] NOT NULL,
    tags text[] NOT NULL,
    sources text[] NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY hotmemory.records ALTER COLUMN revision SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN words SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN small SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN kind SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN scope SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN id SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN vector SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN cue_vector SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN terms SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN terms SET STORAGE EXTERNAL;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN thread SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN place SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN fingerprint SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN links SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN observed_at SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN valid_from SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN valid_until SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN expired_at SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN key SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN subject SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN actor SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN content SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN payload SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN forget_reason SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN cues SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN tags SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.records ALTER COLUMN sources SET STATISTICS 0;


--
-- Name: has_begun(hotmemory.records, timestamp with time zone); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.has_begun(r hotmemory.records, at timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    select coalesce(r.valid_from <= at, r.revision = 1 or r.created_at <= at)
$$;


--
-- Name: in_scopes(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.in_scopes(scopes jsonb) RETURNS SETOF hotmemory.records
    LANGUAGE sql STABLE
    AS $$
    select r.* from jsonb_to_recordset(scopes) s (tenant text, path text), lateral (
        select * from records r where r.tenant = s.tenant and r.path >= s.path and r.path < past(s.path) offset 0) r
$$;


--
-- Name: is_listed(hotmemory.records, timestamp with time zone); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.is_listed(r hotmemory.records, at timestamp with time zone) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    select r.superseded_by is null and (r.forget_after is null or r.forget_after > at)
$$;


--
-- Name: lock_states(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.lock_states(_request jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: look_up(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.look_up(_request jsonb) RETURNS SETOF json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'hotmemory', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '1'
    SET jit TO 'off'
    SET work_mem TO '32MB'
    SET enable_bitmapscan TO 't'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


--
-- Name: lost_slots(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.lost_slots(_request jsonb) RETURNS json
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: matches(hotmemory.records, hotmemory.filter); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.matches(r hotmemory.records, f hotmemory.filter) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    select r.kind = any (f.kinds)
        and (f.subject is null or r.subject = f.subject)
        and (f.actor is null or r.actor = f.actor)
        and (f.tags is null or r.tags @> f.tags)
        and (f.valid_from is null or (f.valid_from @> r.valid_from and r.valid_from is not null))
        and (f.valid_until is null or (f.valid_until @> r.valid_until and r.valid_until is not null))
        and (f.created_at is null or f.created_at @> r.created_at)
        and (f.expired_at is null or (f.expired_at @> r.expired_at and r.expired_at is not null))
$$;


--
-- Name: named_states(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.named_states(keys jsonb) RETURNS SETOF json
    LANGUAGE sql STABLE
    AS $$
    select json_build_object('state', s) from jsonb_to_recordset(keys) k (tenant text, path text, name text), lateral (
        select * from states s where (s.tenant, s.path, s.name) = (k.tenant, k.path, k.name) offset 0) s
$$;


--
-- Name: newest_in(text, text, jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.newest_in(_tenant text, _path text, _request jsonb) RETURNS SETOF hotmemory.records
    LANGUAGE plpgsql STABLE
    AS $$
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


--
-- Name: next_in(text, text, jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.next_in(_tenant text, _path text, _request jsonb) RETURNS SETOF hotmemory.records
    LANGUAGE plpgsql STABLE
    AS $$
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


--
-- Name: open_store(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.open_store(_request jsonb) RETURNS SETOF json
    LANGUAGE plpgsql
    SET search_path TO 'hotmemory', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '1'
    SET jit TO 'off'
    SET work_mem TO '32MB'
    SET enable_bitmapscan TO 't'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    if not current_setting('transaction_read_only')::boolean then
        update settings set model = _request ->> 'model', dimensions = (_request -> 'dimensions')::int
        where model is null and _request ? 'model';
        delete from receipts where used_at < now() - interval '7 days';
    end if;
    return query select to_json(s) from settings s;
end $$;


--
-- Name: past(text); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.past(path text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    select left(path, -1) || '0'
$$;


--
-- Name: scan_records(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.scan_records(_request jsonb) RETURNS SETOF json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'hotmemory', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '1'
    SET jit TO 'off'
    SET work_mem TO '32MB'
    SET enable_bitmapscan TO 't'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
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


--
-- Name: scan_states(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.scan_states(_request jsonb) RETURNS SETOF json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'hotmemory', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '1'
    SET jit TO 'off'
    SET work_mem TO '32MB'
    SET enable_bitmapscan TO 't'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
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


--
-- Name: search_candidates(jsonb, public.vector[]); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.search_candidates(_request jsonb, _vectors public.vector[]) RETURNS SETOF json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'hotmemory', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '1'
    SET jit TO 'off'
    SET work_mem TO '32MB'
    SET enable_bitmapscan TO 'f'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


--
-- Name: search_nearest(jsonb, public.vector[]); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.search_nearest(_request jsonb, _vectors public.vector[]) RETURNS SETOF json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'hotmemory', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '1'
    SET jit TO 'off'
    SET work_mem TO '32MB'
    SET enable_bitmapscan TO 'f'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


--
-- Name: selected(jsonb, hotmemory.filter, text[], timestamp with time zone, timestamp with time zone, boolean); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.selected(scopes jsonb, f hotmemory.filter, kinds text[], at timestamp with time zone, as_of timestamp with time zone, plain boolean) RETURNS TABLE(episode boolean, id text, created_at timestamp with time zone, words integer, vector public.vector, cue_vector public.vector, terms jsonb, thread bigint, place bigint)
    LANGUAGE sql STABLE
    AS $$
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


--
-- Name: settle_commit(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.settle_commit(_request jsonb) RETURNS SETOF json
    LANGUAGE plpgsql
    SET search_path TO 'hotmemory', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '1'
    SET jit TO 'off'
    SET work_mem TO '32MB'
    SET enable_bitmapscan TO 't'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    return query
    insert into receipts as r values ((_request ->> 'writer')::uuid, (_request -> 'number')::bigint, null)
    on conflict (writer) do update
    set number = greatest(r.number, excluded.number), erased = case when r.number >= excluded.number then r.erased end,
        used_at = now()
    returning json_build_object('erased', r.erased);
end $$;


--
-- Name: wire(hotmemory.records, boolean); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.wire(r hotmemory.records, with_vectors boolean) RETURNS json
    LANGUAGE sql STABLE
    AS $$
    select json_build_array(
        r.id, r.kind, r.subject, r.content, r.cues, r.payload, r.tags, r.sources, r.actor, r.created_at, r.observed_at,
        r.valid_from, r.valid_until, r.expired_at, r.superseded_by, r.forget_after, r.forget_reason,
        case when with_vectors then encode(vector_send(r.vector), 'base64') end,
        case when with_vectors then encode(vector_send(r.cue_vector), 'base64') end)
$$;


--
-- Name: with_id(text); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.with_id(wanted text) RETURNS SETOF hotmemory.records
    LANGUAGE sql STABLE
    AS $$
    select r.* from (select split_part(wanted, '/', 1) as tenant, split_part(wanted, '/', -1) as last) k, records r
    where r.tenant = k.tenant and r.key = split_part(k.last, '@', 1) and r.revision = split_part(k.last, '@', 2)::bigint
        and r.path = substr(left(wanted, -length(k.last)), length(k.tenant) + 1)
    offset 0
$$;


--
-- Name: write_records(jsonb, jsonb, public.vector[], public.vector[]); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.write_records(_removed jsonb, _rows jsonb, _vectors public.vector[], _cue_vectors public.vector[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: write_states(jsonb); Type: FUNCTION; Schema: hotmemory; Owner: -
--

CREATE FUNCTION hotmemory.write_states(_states jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    delete from states where ctid = any (array(
        select (select s.ctid from states s where (s.tenant, s.path, s.name) = (k.tenant, k.path, k.name))
        from jsonb_to_recordset(_states) k (tenant text, path text, name text, writes boolean) where k.writes));
    insert into states select * from jsonb_populate_recordset(null::states, _states) s where s.value is not null;
end $$;


--
-- Name: receipts; Type: TABLE; Schema: hotmemory; Owner: -
--

CREATE TABLE hotmemory.receipts (
    writer uuid NOT NULL,
    number bigint NOT NULL,
    erased bigint,
    used_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='50');


--
-- Name: settings; Type: TABLE; Schema: hotmemory; Owner: -
--

CREATE TABLE hotmemory.settings (
    version integer NOT NULL,
    model text,
    dimensions integer
);


--
-- Name: states; Type: TABLE; Schema: hotmemory; Owner: -
--

CREATE TABLE hotmemory.states (
    tenant text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    value text NOT NULL
);
ALTER TABLE ONLY hotmemory.states ALTER COLUMN name SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.states ALTER COLUMN version SET STATISTICS 0;
ALTER TABLE ONLY hotmemory.states ALTER COLUMN value SET STATISTICS 0;


--
-- Data for Name: receipts; Type: TABLE DATA; Schema: hotmemory; Owner: -
--

INSERT INTO hotmemory.receipts VALUES ('5c0e94a6-de9f-47a3-a01e-4bfca1c94a54', 5, 0, '2027-01-02 15:31:10.421039+00');


--
-- Data for Name: records; Type: TABLE DATA; Schema: hotmemory; Owner: -
--

INSERT INTO hotmemory.records VALUES (1, '2025-03-01 12:00:00+00', 2, NULL, 3, true, 'fact', 'acme/alice/', 'acme/alice/desk@1', '[-0.6171863,-0.66560763,3.329244,1.0866902,-1.3516634,-0.75254834,-2.671262,-1.928973]', NULL, '{"2": null, "desk": null, "floor": null}', NULL, NULL, -7128524972342107, NULL, NULL, NULL, NULL, NULL, 'acme', '/alice/', 'desk', '', '', 'The desk is on floor 2', '{}', '', '{}', '{}', '{}');
INSERT INTO hotmemory.records VALUES (2, '2025-03-01 12:00:00+00', NULL, NULL, 3, true, 'fact', 'acme/alice/', 'acme/alice/desk@2', '[-1.3451272,-1.1922946,3.329532,0.850483,-1.4527265,-0.62573594,-4.0631104,-0.21307373]', '[-0.041774943,-0.50559956,-0.2982956,-0.6271836,-2.1127598,-1.6021392,2.6963952,-1.4950831]', '{"3": null, "+sit": null, "desk": null, "floor": null}', NULL, NULL, -7094440111867566, '{-354281938399392375}', NULL, NULL, NULL, NULL, 'acme', '/alice/', 'desk', '', '', 'The desk is on floor 3', '{"floor":3}', '', '{"Where do I sit?"}', '{office}', '{}');
INSERT INTO hotmemory.records VALUES (1, '2025-03-01 12:00:00+00', NULL, NULL, 3, true, 'episode', 'acme/alice/', 'acme/alice/chat:1@1', '[-0.6898509,-0.10177162,0.9212612,0.9500878,-0.4476694,-0.29842982,-0.41955364,-1.3246136]', NULL, '{"@m3": null, "ana": null, "@2025": null, "@m3d1": null, "glaze": null, "fridai": null}', 654319332750967006, 1, NULL, NULL, '2025-03-01 12:00:00+00', '2025-03-01 12:00:00+00', NULL, NULL, 'acme', '/alice/', 'chat:1', '', 'Ana', 'Ana: We glaze on Fridays', '{"hotmemory.turn":{"conversation":"chat","id":"1","place":1}}', '', '{}', '{}', '{}');
INSERT INTO hotmemory.records VALUES (1, '2025-03-01 12:00:00+00', NULL, NULL, 4, true, 'fact', 'acme/alice/', 'acme/alice/fact-bfce97297cfc3fda@1', '[-0.29321313,-0.24512589,1.4348602,0.5621542,-0.49098998,-0.14995,-0.7219305,-1.5747666]', NULL, '{"@m3": null, "ana": null, "note": null, "@2025": null, "@m3d1": null, "glaze": null, "fridai": null}', NULL, NULL, -1876375671381042068, '{6286721740986797904}', '2025-03-01 12:00:00+00', '2025-03-01 12:00:00+00', NULL, NULL, 'acme', '/alice/', 'fact-bfce97297cfc3fda', '', '', 'Noted Ana: We glaze on Fridays', '{}', '', '{}', '{}', '{acme/alice/chat:1@1}');
INSERT INTO hotmemory.records VALUES (1, '2025-03-01 12:00:00+00', NULL, NULL, 7, true, 'fact', 'acme/alice/', 'acme/alice/fact-9898c033b61ac2c8@1', '[0.66105807,2.221651,-1.5151345,-2.2726333,-1.476841,-3.0848498,-2.5058737,2.7974038]', NULL, '{"fire": null, "note": null, "open": null, "befor": null, "damper": null, "runbook": 2}', NULL, NULL, -8166632543669580548, '{7026060487415815644}', NULL, NULL, NULL, NULL, 'acme', '/alice/', 'fact-9898c033b61ac2c8', '', '', 'Noted # Runbook

# Runbook

Open the damper before firing.', '{}', '', '{}', '{}', '{acme/alice/runbook.md-0001@1}');
INSERT INTO hotmemory.records VALUES (1, '2025-03-01 12:00:00+00', NULL, NULL, 6, true, 'episode', 'acme/alice/', 'acme/alice/runbook.md-0001@1', '[0.2720865,2.363636,-2.038205,-1.8752819,-1.4413936,-3.2367833,-2.2100196,3.0529876]', NULL, '{"fire": null, "open": null, "befor": null, "damper": null, "runbook": 2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'acme', '/alice/', 'runbook.md-0001', '', '', '# Runbook

# Runbook

Open the damper before firing.', '{"hotmemory.document":"runbook.md"}', '', '{}', '{}', '{}');


--
-- Data for Name: settings; Type: TABLE DATA; Schema: hotmemory; Owner: -
--

INSERT INTO hotmemory.settings VALUES (1, 'dump', 8);


--
-- Data for Name: states; Type: TABLE DATA; Schema: hotmemory; Owner: -
--

INSERT INTO hotmemory.states VALUES ('acme', '/alice/', 'turns/chat', 5683338344663147302, '1 1 0 0');
INSERT INTO hotmemory.states VALUES ('acme', '/alice/', 'document/runbook.md', 8626515574034598233, '{"chunks":1,"hash":"c2c55c96e1d6cde1405d1fbc7bd398f8","metadata":"{}","tags":[],"updated_at":"2025-03-01T12:00:00Z","watermark":"c2f0b38352ada8e6"}');
INSERT INTO hotmemory.states VALUES ('acme', '/alice/', 'chunks/0/runbook.md', 6649030543021832720, '{"chunks":[["12183f535c638e523a1e208f11970ec0",true,["993f4cbdadbb5e4f/fact-9898c033b61ac2c8"]]]}');


--
-- Name: receipts receipts_pkey; Type: CONSTRAINT; Schema: hotmemory; Owner: -
--

ALTER TABLE ONLY hotmemory.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (writer);


--
-- Name: records records_pkey; Type: CONSTRAINT; Schema: hotmemory; Owner: -
--

ALTER TABLE ONLY hotmemory.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (tenant, path, key, revision);


--
-- Name: states states_pkey; Type: CONSTRAINT; Schema: hotmemory; Owner: -
--

ALTER TABLE ONLY hotmemory.states
    ADD CONSTRAINT states_pkey PRIMARY KEY (tenant, path, name);


--
-- Name: records_lapsing; Type: INDEX; Schema: hotmemory; Owner: -
--

CREATE INDEX records_lapsing ON hotmemory.records USING btree (forget_after) WHERE (forget_after IS NOT NULL);


--
-- Name: records_links; Type: INDEX; Schema: hotmemory; Owner: -
--

CREATE INDEX records_links ON hotmemory.records USING gin (links) WITH (gin_pending_list_limit='256') WHERE (links IS NOT NULL);


--
-- Name: records_newest; Type: INDEX; Schema: hotmemory; Owner: -
--

CREATE INDEX records_newest ON hotmemory.records USING btree (tenant, created_at) WHERE (superseded_by IS NULL);


--
-- Name: records_search; Type: INDEX; Schema: hotmemory; Owner: -
--

CREATE INDEX records_search ON hotmemory.records USING btree (kind, scope) INCLUDE (words, forget_after, created_at, id, vector, cue_vector, terms, thread, place) WHERE ((superseded_by IS NULL) AND small);


--
-- Name: records_search_large; Type: INDEX; Schema: hotmemory; Owner: -
--

CREATE INDEX records_search_large ON hotmemory.records USING btree (kind, scope) WHERE ((superseded_by IS NULL) AND (NOT small));


--
-- Name: records_turns; Type: INDEX; Schema: hotmemory; Owner: -
--

CREATE INDEX records_turns ON hotmemory.records USING btree (thread, place) WHERE (thread IS NOT NULL);


--
-- Name: records_twins; Type: INDEX; Schema: hotmemory; Owner: -
--

CREATE INDEX records_twins ON hotmemory.records USING btree (fingerprint) WHERE (fingerprint IS NOT NULL);


--
-- PostgreSQL database dump complete
--


