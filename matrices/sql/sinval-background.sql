-- A background load: each commit sends a burst of cache invalidations that every other backend must read.
BEGIN;
CREATE TEMPORARY TABLE churn (
    id bigserial PRIMARY KEY,
    c1 integer, c2 integer, c3 integer, c4 integer, c5 integer,
    c6 integer, c7 integer, c8 integer, c9 integer, c10 integer
);
CREATE INDEX ON churn (c1);
CREATE INDEX ON churn (c2);
CREATE INDEX ON churn (c3);
CREATE INDEX ON churn (c4);
CREATE INDEX ON churn (c5);
CREATE INDEX ON churn (c6);
CREATE INDEX ON churn (c7);
CREATE INDEX ON churn (c8);
CREATE INDEX ON churn (c9);
CREATE INDEX ON churn (c10);
DROP TABLE churn;
COMMIT;
