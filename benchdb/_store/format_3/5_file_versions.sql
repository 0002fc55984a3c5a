-- One result file, with the versions that tell an overwritten evaluation from a corrected one.
create table _file_versions (
    path text not null unique, -- relative to the database's folder
    versions text not null, -- JSON: the fields of each file_versions.Version, oldest first
    -- The version that was read last, the batches or days that it states, and 8 bytes for each row.
    content text,
    labels text,
    checksums blob
);
