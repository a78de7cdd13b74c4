-- From format 1 to the tables of schema.sql. Articles are copied, so that their long columns stay last.
CREATE TABLE records (kind TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, key)) WITHOUT ROWID;
ALTER TABLE users ADD COLUMN expires_at INTEGER;
ALTER TABLE browsed ADD COLUMN repeats TEXT;
ALTER TABLE browsed ADD COLUMN prompted TEXT;

CREATE TEMPORARY TABLE old_articles AS SELECT * FROM articles;
DROP TABLE articles;
CREATE TABLE articles (
    id TEXT PRIMARY KEY, catalogued INTEGER, hidden INTEGER, withdrawn INTEGER, published_at INTEGER,
    edited_at INTEGER, expires_at INTEGER, url_key TEXT, url TEXT, title TEXT, categories TEXT, topic TEXT, image TEXT,
    author TEXT, tags TEXT, terms TEXT, lead TEXT, text TEXT
);
INSERT INTO articles (
    id, catalogued, hidden, withdrawn, published_at, edited_at, url_key, url, title, categories, topic, terms, lead, text
) SELECT * FROM old_articles;
DROP TABLE old_articles;
CREATE INDEX articles_by_url_key ON articles (url_key)
