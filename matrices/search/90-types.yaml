
# The values with which functions are called, by the type's name in the catalog. Each is also a variable of that name.
# A word in place of a list stands for the values of that type, cast.
types:
  text:
    - "rpad('', @{size}, 'The quick brown fox. ')"
    - "repeat('a', @{size})"
    - "repeat('a', @{size}) || 'b'"
    - "'b' || repeat('a', @{size})"
    - "repeat('é', @{size})"
    - "rpad('', @{size}, 'Größe 漢字 ')"
    - "rpad('', @{size}, E'a\"\\\\\\n''<&')"
    - "rpad('', @{size}, '1234567890')"
    - "repeat(' ', @{size})"
    - "rpad('', @{size}, 'Größe fox ') COLLATE \"en-x-icu\""
    - "rpad('', @{size}, 'Größe fox ') COLLATE pg_c_utf8"
  # A text after the first argument is mostly a pattern or a word.
  word:
    - "'%' || rpad('', @{size}, 'brown dog ') || '%'"
    - "'%b' || repeat('a', @{size}) || '%'"
    - "'%' || repeat('a', @{size}) || 'b%'"
    - "'The%'::text"
    - "'%_o_%x'::text"
    - "'(\\w+) (q|b)[a-z]+'::text"
    - "'a*b'::text"
    - "' '::text"
    - "'g'::text"
    - "'k1'::text"
    - "'SELECT'::text"
    - "'NFD'::text"
    - "'America/New_York'::text"
    - "'day'::text"
    - "'epoch'::text"
  varchar: text
  bpchar: text
  cstring: text
  name: ["'pg_class'::name", "'UTF8'::name", "'LATIN1'::name", "'postgres'::name", "repeat('a', @{size})::name"]
  char: ["'a'::\"char\""]
  bytea:
    - "rpad('', @{size}, 'The quick brown fox. ')::bytea"
    - "decode(repeat('00', @{size}), 'hex')"
    - "decode(repeat('e9', @{size}), 'hex')"
    - "repeat('é', @{size})::bytea"
  bool: ["true", "false"]
  int4: ["@{size}", "1", "0", "(-3)", "123456789"]
  int2: ["7::int2", "(-12345)::int2"]
  int8: ["@{size}::int8", "0::int8", "(-3)::int8", "1234567890123456789"]
  oid: ["1259::oid", "23::oid", "1242::oid", "10::oid"]
  regclass: ["'pg_class'::regclass"]
  regtype: ["'int4'::regtype"]
  regproc: ["'now'::regproc"]
  regprocedure: ["'abs(int)'::regprocedure"]
  regrole: ["'postgres'::regrole"]
  regnamespace: ["'pg_catalog'::regnamespace"]
  regconfig: ["'english'::regconfig", "'simple'::regconfig"]
  regdictionary: ["'english_stem'::regdictionary"]
  xid: ["'1000'::xid"]
  xid8: ["'3'::xid8"]
  tid: ["'(1,2)'::tid"]
  pg_lsn: ["'1/ABCDEF'::pg_lsn"]
  float8: ["0.3::float8", "1234.5678::float8", "0::float8", "1e300::float8", "pi()"]
  float4: ["0.3::float4", "1234.5678::float4"]
  numeric:
    - "rpad('', @{size}, '123456789')::numeric"
    - "('0.' || rpad('', @{size}, '123456789'))::numeric"
    - "12.5"
    - "2::numeric"
    - "0::numeric"
    - "(-987654321.012345)"
  money: ["1234.56::money"]
  date: ["date '2021-03-04'"]
  time: ["time '12:34:56.789'"]
  timetz: ["timetz '12:34:56+02'"]
  timestamp: ["timestamp '2021-03-04 12:34:56.789'", "timestamp '2021-03-04' + @{size} * interval '1 hour'"]
  timestamptz: timestamp
  interval: ["interval '1 hour'", "interval '1 year 2 mons 3 days 04:05:06'"]
  uuid: ["md5('a')::uuid"]
  inet: ["inet '10.1.2.3/24'", "inet '2001:db8::1234/64'"]
  cidr: ["cidr '10.1.0.0/16'"]
  macaddr: ["macaddr '08:00:2b:01:02:03'"]
  macaddr8: macaddr
  varbit: ["rpad('', @{size}, '10110')::varbit"]
  bit: ["rpad('', @{size}, '10110')::\"bit\""]
  point: ["point(1, 2)", "point(30, -4)"]
  lseg: ["lseg '(0,0),(3,4)'"]
  line: ["line '{1,2,3}'"]
  box: ["box '(0,0),(3,4)'"]
  circle: ["circle '(1,1),5'"]
  polygon: ["polygon(@{size}, circle '(1,1),5')"]
  path: polygon
  json:
    - "(SELECT json_object_agg('k' || i, i) FROM generate_series(1, @{size}) AS i)"
    - "(SELECT json_agg(i) FROM generate_series(1, @{size}) AS i)"
    - "(SELECT json_agg(json_build_object('k1', i::text, 'k2', NULL)) FROM generate_series(1, @{size}) AS i)"
    - "to_json(repeat('a', @{size}))"
    - "to_json(rpad('', @{size}, E'é\"\\n'))"
    - "(repeat('{\"k1\":', @{size}) || '1' || repeat('}', @{size}))::json"
    - "'12.5'::json"
  jsonb: json
  jsonpath:
    - "'$.*'::jsonpath"
    - "'$[*] ? (@ > 5)'::jsonpath"
    - "'$.**.k1'::jsonpath"
    - "'$[*].k1 like_regex \"1$\"'::jsonpath"
    - "'$.keyvalue()'::jsonpath"
    - "'$[0 to last].size()'::jsonpath"
  xml: ["xmlelement(NAME a, repeat('<b>c</b>', @{size})::xml)"]
  tsvector: ["(SELECT to_tsvector('simple', string_agg('w' || i, ' ')) FROM generate_series(1, @{size}) AS i)"]
  tsquery:
    - "'w1 & !w0'::tsquery"
    - "'w1 <-> w2'::tsquery"
    - "'w:*'::tsquery"
    - "(SELECT string_agg('w' || i, ' | ')::tsquery FROM generate_series(1, @{size}) AS i)"
  aclitem: ["'postgres=r/postgres'::aclitem"]
  pg_snapshot: ["'10:20:11,12'::pg_snapshot"]
  _text: ["ARRAY(SELECT 'k' || i FROM generate_series(1, @{size}) AS i)", "ARRAY['k1']"]
  _int4: ["ARRAY(SELECT i * 7919 % 1009 FROM generate_series(1, @{size}) AS i)", "ARRAY[3]"]
  _float8: ["ARRAY[3, 6, 14]::float8[]"]
  int4range: ["int4range(1, 50)"]
  int8range: ["int8range(1, 50)"]
  numrange: ["numrange(1, 50)"]
  daterange: ["daterange('2020-01-01', '2021-01-01')"]
  record: ["ROW(1, repeat('a', @{size}))"]
  element: [int, text, numeric, bigint]
  anyelement: ["7::@{element}", "repeat('7', @{size})::@{element}"]
  anynonarray: ["7::@{element}"]
  anycompatible: ["7::@{element}"]
  any:
    - "7"
    - "rpad('', @{size}, 'The quick brown fox. ')"
    - "12.5"
    - "ROW(1, 'a')"
    - "array_fill(1, ARRAY[@{size}])"
  anyarray: &arrays
    - "ARRAY(SELECT (i * 7919 % 100003)::@{element} FROM generate_series(1, @{size}) AS i)"
    - "ARRAY(SELECT i::@{element} FROM generate_series(1, @{size}) AS i)"
    - "array_fill(7::@{element}, ARRAY[@{size}])"
    - "array_fill(NULL::@{element}, ARRAY[@{size}])"
    - "array_fill(7::@{element}, ARRAY[@{size}, 2])"
  anycompatiblearray: *arrays
  anyrange: ["int4range(1, 50)"]
  anymultirange: ["(SELECT range_agg(int4range(3 * i, 3 * i + 1)) FROM generate_series(1, @{size}) AS i)"]
  citext: text
  hstore: ["(SELECT hstore(array_agg('k' || i), array_agg(i::text)) FROM generate_series(1, @{size}) AS i)"]
  ltree: ["(repeat('abc.', @{size}) || 'd')::ltree"]
  lquery: ["'*.abc.*.d'::lquery"]
  cube: ["cube(array_fill(1.5::float8, ARRAY[@{size}]))"]
