-- For increasing-key-insert.sql. The sequence has no cache: one would spread the clients over several index pages.
CREATE TABLE increasing_key (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
