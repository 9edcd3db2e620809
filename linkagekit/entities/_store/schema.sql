-- Version 1. docs/formats.rst describes each table.

CREATE TABLE state (
    name TEXT PRIMARY KEY,
    value
) WITHOUT ROWID;

CREATE TABLE model (
    digest TEXT NOT NULL,
    container BLOB NOT NULL
);

CREATE TABLE sources (
    source TEXT PRIMARY KEY,
    records INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE records (
    record INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    id NOT NULL,
    entity INTEGER,
    change INTEGER NOT NULL,
    data TEXT NOT NULL,
    styles TEXT,
    UNIQUE (source, id)
);
CREATE INDEX records_by_entity ON records (entity);

CREATE TABLE aligned (
    record INTEGER PRIMARY KEY,
    cells TEXT NOT NULL
);

CREATE TABLE keys (
    recent INTEGER NOT NULL,
    key INTEGER NOT NULL,
    record INTEGER NOT NULL,
    PRIMARY KEY (recent, key, record)
) WITHOUT ROWID;

CREATE TABLE pairs (
    first INTEGER NOT NULL,
    second INTEGER NOT NULL,
    weight REAL NOT NULL,
    score REAL NOT NULL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX pairs_by_second ON pairs (second);

CREATE TABLE overlaps (
    source TEXT NOT NULL,
    other TEXT NOT NULL,
    matches REAL NOT NULL,
    extra REAL NOT NULL,
    other_extra REAL NOT NULL,
    PRIMARY KEY (source, other)
) WITHOUT ROWID;

CREATE TABLE decisions (
    first INTEGER NOT NULL,
    second INTEGER NOT NULL,
    decision TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    change INTEGER NOT NULL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX decisions_by_second ON decisions (second);

CREATE TABLE labels (
    first INTEGER NOT NULL,
    second INTEGER NOT NULL,
    is_match INTEGER NOT NULL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;

CREATE TABLE changes (
    change INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    action TEXT NOT NULL,
    source TEXT,
    inserted INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    removed INTEGER NOT NULL
);

CREATE TABLE moves (
    change INTEGER NOT NULL,
    record INTEGER NOT NULL,
    old_entity INTEGER,
    new_entity INTEGER,
    PRIMARY KEY (change, record)
) WITHOUT ROWID;
CREATE INDEX moves_by_old_entity ON moves (old_entity, change);

CREATE TABLE retired (
    entity INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    successor INTEGER
);
CREATE INDEX retired_by_successor ON retired (successor);

INSERT INTO state VALUES
    ('last record', 0), ('last entity', 0), ('entities', 0), ('recent records', 0), ('erasing', 0);
