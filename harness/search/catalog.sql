-- What can be called without harm, a row each: how, the name of its code, what to write, its arguments' types, and its
-- extension. A function that is volatile may do anything, so only those that make up values are taken.
SELECT CASE WHEN p.prokind = 'a' THEN 'aggregate' WHEN p.proretset THEN 'set' WHEN o.oprname IS NOT NULL THEN 'operator'
            WHEN p.provariadic <> 0 THEN 'variadic' ELSE 'function' END,
       CASE WHEN p.prosrc ~ '^\w+$' AND p.prokind <> 'a' THEN p.prosrc ELSE p.proname END,
       CASE WHEN o.oprname IS NULL OR p.proretset THEN quote_ident(p.proname) ELSE o.oprname END,
       array_to_string(ARRAY(SELECT t.typname FROM unnest(p.proargtypes::oid[]) WITH ORDINALITY AS a (oid, place)
                             JOIN pg_type AS t USING (oid) ORDER BY place), ' '),
       coalesce(e.extname, '')
FROM pg_proc AS p
LEFT JOIN (SELECT oprcode, min(oprname) AS oprname FROM pg_operator GROUP BY 1) AS o ON o.oprcode = p.oid
LEFT JOIN pg_depend AS d ON (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e')
LEFT JOIN pg_extension AS e ON e.oid = d.refobjid
WHERE p.prokind IN ('f', 'a') AND p.pronamespace <> 'information_schema'::regnamespace
  AND (p.provolatile <> 'v' OR p.proname ~ '^(random|gen_random_|uuidv|array_(shuffle|sample)$|clock_timestamp$)')
  AND p.proname !~ '_to_xml' AND NOT 'cstring'::regtype = ANY (p.proargtypes)
UNION ALL
SELECT how, code::text, quote_ident(t.typname), t.typname, coalesce(e.extname, '')
FROM pg_type AS t
CROSS JOIN LATERAL (VALUES ('input', t.typinput), ('output', t.typoutput)) AS way (how, code)
LEFT JOIN pg_depend AS d ON (d.classid, d.objid, d.deptype) = (t.tableoid, t.oid, 'e')
LEFT JOIN pg_extension AS e ON e.oid = d.refobjid
WHERE t.typtype IN ('b', 'r', 'm')
ORDER BY 5, 2, 1, 3, 4
