-- Every client inserts into the index's last page, and contends for its buffer header. Needs increasing-key-setup.sql.
INSERT INTO increasing_key DEFAULT VALUES;
