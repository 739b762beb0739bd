CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    started_at TEXT NOT NULL,
    ended_at TEXT,
    complete INTEGER NOT NULL DEFAULT 0
);

-- Every URL met within scope. Those in state 'queued' are the frontier.
CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    host TEXT NOT NULL,  -- with its scheme
    found_by TEXT NOT NULL,
    role TEXT NOT NULL DEFAULT 'page',
    depth INTEGER NOT NULL DEFAULT 0,
    priority REAL NOT NULL DEFAULT 0,
    text TEXT NOT NULL DEFAULT '',
    state TEXT NOT NULL,
    run INTEGER REFERENCES runs,
    status INTEGER,
    kind TEXT,
    reason TEXT,
    same_as INTEGER REFERENCES urls
);
CREATE INDEX frontier ON urls (host, priority DESC, id) WHERE state = 'queued';
CREATE INDEX aliases ON urls (same_as) WHERE same_as IS NOT NULL;

CREATE TABLE fetches (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    url TEXT NOT NULL,
    fetched_at TEXT NOT NULL,
    status INTEGER,
    etag TEXT,
    last_modified TEXT,
    headers TEXT,
    body_hash TEXT
);

-- Each body once, as one Zstandard frame.
CREATE TABLE bodies (hash TEXT PRIMARY KEY, packed BLOB NOT NULL);

-- The last good answer for each URL.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY REFERENCES urls,
    url TEXT NOT NULL,
    content_type TEXT NOT NULL,
    body_hash TEXT NOT NULL REFERENCES bodies,
    fetched_at TEXT NOT NULL,
    found_by TEXT NOT NULL,
    relevance REAL,
    relevant INTEGER,
    noindex INTEGER NOT NULL,
    wall TEXT,
    gone INTEGER NOT NULL DEFAULT 0,
    run INTEGER NOT NULL REFERENCES runs,
    sequence INTEGER NOT NULL,
    fetch INTEGER NOT NULL REFERENCES fetches,
    text_hash INTEGER,
    echo_hash INTEGER
);
CREATE INDEX changes ON pages (sequence);
CREATE INDEX texts ON pages (text_hash) WHERE text_hash IS NOT NULL;
CREATE INDEX echoes ON pages (echo_hash) WHERE echo_hash IS NOT NULL;

-- One row a page, since links are always read together: a JSON array of [target id, anchor, score].
CREATE TABLE links (source INTEGER PRIMARY KEY REFERENCES urls, targets TEXT NOT NULL);

-- OAI-PMH records, with their Dublin Core fields as JSON.
CREATE TABLE records (
    repository TEXT NOT NULL,
    identifier TEXT NOT NULL,
    datestamp TEXT NOT NULL,
    fields TEXT NOT NULL,
    landing_url TEXT,
    relevance REAL,
    PRIMARY KEY (repository, identifier)
);
