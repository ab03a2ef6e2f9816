integers:
  <<: *none
  about: Integer arithmetic, casts, input and output.
  statement: |
    SELECT sum((g * 3 + g / 7 - g % 5)::text::bigint # (g::bigint << 2) + abs(-g)::smallint % 3 + gcd(g, 360) +
      length(to_hex(g))) FROM (SELECT n % 30000 AS g FROM generate_series(1, :rows) AS n) AS s

floats:
  <<: *none
  about: Floating-point functions, aggregates, input and output.
  statement: |
    SELECT round(stddev(x)), round(corr(x, g)::numeric, 3), count(x::text::real) FROM generate_series(1, :rows) AS g,
      LATERAL (SELECT sqrt(g) + sin(g) * ln(g) + power(g::float, 0.3) + random() * 0 AS x) AS s

numeric:
  <<: *shop
  about: Arithmetic, aggregates, input and output of numeric.
  statement: |
    SELECT sum(round(price * price / (id + 0.5), 4)), avg(price::text::numeric), variance(price), count(to_char(price,
      '9G999D99')), sum(sqrt(price) + ln(price + 1) + price ^ 3) FILTER (WHERE id % 20 = 0) FROM sale

strings:
  <<: *docs
  about: Functions that search, cut, join and change text.
  statement: |
    SELECT sum(length(concat(upper(body), lower(body), initcap(body), reverse(body), replace(body, 'e', 'ee'),
      lpad(body, 80), btrim(body, 'T'), translate(body, 'abc', 'xyz'), substr(body, 5, 20), split_part(body, ' ', 3),
      right(body, 4), repeat('x', id % 50), format('%I %L', body, id), body::char(70)::varchar(60))) + strpos(body,
      'run') + cardinality(string_to_array(body, ' '))) FROM doc

like:
  <<: *docs
  about: Matching text with LIKE and ILIKE.
  statement: |
    SELECT count(*) FILTER (WHERE body LIKE '%running%a_c%'), count(*) FILTER (WHERE body ILIKE '%FENCE1%') FROM doc

regex:
  <<: *docs
  about: Compiling and running regular expressions.
  statement: |
    SELECT count(*) FILTER (WHERE body ~ '(fox|dog)es.*\d{3}'), sum(length(regexp_replace(body, '[aeiou](\w)', '\1',
      'g'))), count(regexp_match(body, 'fence' || id % 50 || '\M')) FROM doc WHERE id % 5 = 0

bytes:
  <<: *shop
  about: Encodings, hashes, bytea and bit strings.
  statement: |
    SELECT sum(length(decode(encode(b, 'base64'), 'base64') || decode(encode(b, 'hex'), 'hex') || sha256(b) ||
      b::text::bytea) + length(md5(b)) + length(convert_from(b, 'LATIN1')) + bit_count(id::bit(32))) FROM sale,
      convert_to(note, 'UTF8') AS b

dates:
  <<: *shop
  about: Arithmetic, formatting, input and output of dates, times and intervals.
  statement: |
    SELECT max(date_trunc('week', t + amount * interval '1 day 2 hours')), sum(extract(doy FROM t)), max(age(t,
      day)::text::interval), max(to_timestamp(to_char(t, 'YYYY-MM-DD HH24:MI'), 'YYYY-MM-DD HH24:MI')),
      max(t::text::timestamptz AT TIME ZONE 'Europe/Paris'), max(day::text::date) FROM sale, LATERAL (SELECT day +
      make_interval(secs => id) AS t) AS s WHERE id % 4 = 0

uuid-inet:
  <<: *shop
  about: Input, output and comparison of uuid and inet.
  statement: |
    SELECT count(DISTINCT note::uuid), max(note::uuid::text), count(gen_random_uuid()), count(*) FILTER (WHERE
      ('10.0.0.0'::inet + id)::text::inet << '10.0.1.0/24') FROM sale

arrays:
  <<: *docs
  about: Building, searching, slicing, input and output of arrays and rows.
  statement: |
    SELECT sum(cardinality(tags || id || tags[1:2]) + array_position(tags, id) + (tags::text::int[])[2] + (SELECT sum(t)
      FROM unnest(array_remove(tags, 1)) AS t)), cardinality(array_agg(tags)), count(DISTINCT (id % 9, tags[1])::text),
      count(*) FILTER (WHERE tags && '{3,4}') FROM doc

ranges-geometry:
  <<: *docs
  about: Ranges, multiranges and geometric types.
  statement: |
    SELECT count(*) FILTER (WHERE span::text::int4range * int4range(100, 3000) @> id), range_agg(span) - '{[5,9)}',
      count(*) FILTER (WHERE polygon(circle(place, 0.2)) @> point(0.5, 0.5)) FROM doc

json-text:
  <<: *docs
  about: Parsing and printing json and jsonb.
  statement: |
    SELECT count(js::text::jsonb), count(js::text::json ->> 'body'), count(row_to_json(doc)),
      length(json_agg(tags)::text) FROM doc

jsonb:
  <<: *docs
  about: Building, searching and changing jsonb.
  statement: |
    SELECT sum((js -> 'at' ->> 'x')::int + (js['tags'][1])::int), count(*) FILTER (WHERE js @> '{"tags": [3]}' AND js ?
      'id'), count(jsonb_set(js, '{at,y}', to_jsonb(tags)) || jsonb_build_object('n', id) - 'n'::text),
      jsonb_array_length(jsonb_agg(js)), sum((SELECT count(*) FROM jsonb_each(js))),
      count((jsonb_populate_record(NULL::scratch, js)).id) FROM doc

jsonpath:
  <<: *docs
  about: The SQL/JSON path language.
  statement: |
    SELECT count(*) FILTER (WHERE js @? '$.tags[*] ? (@ > 50 && @ < 90)'), count(jsonb_path_query_first(js,
      ('$.at.x.double() + ' || id % 2)::jsonpath)) FROM doc

json-table:
  <<: *docs
  about: JSON_TABLE and the SQL/JSON constructors.
  releases: 17+
  statement: |
    SELECT sum(t.tag + JSON_VALUE(js, '$.id' RETURNING int)), count(JSON_OBJECT('a' VALUE JSON_ARRAY(id, t.tag))) FROM
      doc, JSON_TABLE(js, '$.tags[*]' COLUMNS (tag int PATH '$')) AS t

text-search:
  <<: *docs
  about: Parsing, stemming, matching, ranking and headlines.
  statement: |
    SELECT count(to_tsvector('english', body)), max(ts_rank(words, q)), count(ts_headline('english', body, q)),
      count(words::text::tsvector) FROM doc, websearch_to_tsquery('english', '"quick fox" run -dog') AS q WHERE words @@
      q AND id % 4 = 0
