-- Format 2 of the embedded store. Times are UTC microseconds, and -2^62 stands for no time.
-- docs/formats.md says which columns are reserved.
-- The store's metadata.
CREATE TABLE marker (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE changes (revision INTEGER PRIMARY KEY, previous TEXT, stamp TEXT, body TEXT);
CREATE TABLE forgotten (hash TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE seen_files (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE records (kind TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, key)) WITHOUT ROWID;
CREATE TABLE users (id TEXT PRIMARY KEY, sample TEXT, expires_at INTEGER) WITHOUT ROWID;

-- The long columns come last, so that reading the others does not page through them.
CREATE TABLE articles (
    id TEXT PRIMARY KEY, catalogued INTEGER, hidden INTEGER, withdrawn INTEGER, published_at INTEGER,
    edited_at INTEGER, expires_at INTEGER, url_key TEXT, url TEXT, title TEXT, categories TEXT, topic TEXT, image TEXT,
    author TEXT, tags TEXT, terms TEXT, lead TEXT, text TEXT
);
CREATE INDEX articles_by_url_key ON articles (url_key);

-- `times` is a JSON array, or NULL when first_at and last_at say it all. `repeats` is NULL, or a JSON array of
-- times, each followed by its number of further views.
CREATE TABLE browsed (
    user TEXT, article TEXT, first_at INTEGER, last_at INTEGER, count INTEGER, untimed INTEGER, draw INTEGER, times TEXT,
    repeats TEXT, prompted TEXT,
    PRIMARY KEY (user, article)
) WITHOUT ROWID;
-- A load comes in the order of its readers, so with the reader second it only appends to each article's entries.
CREATE INDEX browsed_by_article ON browsed (article, user, last_at, draw);

-- A list is one row of two JSON arrays, so it is always whole.
CREATE TABLE lists (owner TEXT PRIMARY KEY, articles TEXT, scores TEXT) WITHOUT ROWID;
CREATE TABLE neighbours (owner TEXT PRIMARY KEY, articles TEXT, scores TEXT) WITHOUT ROWID;

CREATE VIEW recommended (user_id, rank, article_id, score) AS
SELECT owner, item.key + 1, item.value, json_extract(scores, '$[' || item.key || ']')
FROM lists, json_each(articles) AS item;

CREATE VIEW similar (article_id, rank, similar_id, score) AS
SELECT owner, item.key + 1, item.value, json_extract(scores, '$[' || item.key || ']')
FROM neighbours, json_each(articles) AS item
