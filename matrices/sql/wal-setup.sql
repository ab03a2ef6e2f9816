-- For wal-insert.sql. With no index, an insert costs little besides its WAL record.
CREATE TABLE wal_insert (number integer, filler text);
