"""The store's interface in SQL. A list of ids travels as one JSON parameter."""

import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, compress
from typing import Any

import orjson

from cohits.batching import batches
from cohits.errors import StoreError, StoreUnavailableError
from cohits.graph.sampling import PRIME, Sampling, id_hash, multipliers
from cohits.graph.stores.interface import (
    OPENING,
    Change,
    Edges,
    Key,
    Metadata,
    Ranked,
    StoredArticle,
    derived,
    flat_repeats,
    repeats_from,
)
from cohits.ingest.records import Pair, Views
from cohits.times import NO_TIME, now

_LIST = "(SELECT value FROM json_each(?))"
_PROMPTED = "coalesce(prompted + 0, 0)"  # the column holds text
_EDGES = f"SELECT user, article, first_at, last_at, count, {_PROMPTED} FROM browsed"
_VIEWS = f"SELECT user, article, first_at, last_at, times, untimed, repeats, {_PROMPTED} FROM"
_COLUMNS = list(StoredArticle.__dataclass_fields__)
_DEFAULTS = {"image": "''", "author": "''", "tags": "'[]'", "expires_at": NO_TIME}  # 0.2.0 left these NULL
_OR_DEFAULT = {name: f"coalesce({name}, {default})" for name, default in _DEFAULTS.items()}
_PUT_VIEWS = "REPLACE INTO browsed (user, article, first_at, last_at, count, untimed, draw, times, repeats, prompted)"
_VIEW, _VIEWS_AT_ONCE = "(?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0))", 64
# The inner LIMIT keeps it apart, so that only the first readers in its order are checked.
_SAMPLE = f"""SELECT user FROM (
        SELECT user FROM browsed WHERE article = ?1
        ORDER BY max(last_at, 0) - ?3 * ln((draw * ?2 % {PRIME} + 0.5) / {PRIME}) DESC LIMIT -1
    ) AS ranked WHERE EXISTS (
        SELECT 1 FROM browsed CROSS JOIN articles ON id = article
        WHERE user = ranked.user AND article <> ?1 AND (?4 OR catalogued OR url_key = '')
    ) LIMIT ?5"""
_BLOCK = 100_000


@contextmanager
def translated(name: str) -> Iterator[None]:
    """Turn SQLite's errors into ours. A busy or full store counts as unavailable."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        busy = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_FULL"))
        raise (StoreUnavailableError if busy else StoreError)(f"cannot use the store {name}: {error}") from error


class SqliteQueries:
    """`Reads` and `Transaction` on one SQLite connection."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self.db = db
        self.name = name
        db.create_function("ln", 1, math.log, deterministic=True)  # not every build of SQLite has it

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with translated(self.name), self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        """Run a statement and return its rows. A parameter that is a list is passed as JSON."""
        with translated(self.name):
            return self.db.execute(
                sql, [_json(value) if isinstance(value, list) else value for value in parameters]
            ).fetchall()

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def metadata(self) -> Metadata:
        return Metadata.read(dict(self.rows("SELECT name, value FROM marker")), self.name)

    def changes(self, after: int) -> list[Change]:
        return [Change(*row) for row in self.rows("SELECT * FROM changes WHERE revision > ? ORDER BY revision", after)]

    def counts(self) -> dict[str, int]:
        names = "articles catalogued hidden withdrawn edges views newest_view readers lists forgotten"
        [row] = self.rows(
            """SELECT * FROM (SELECT count(*), total(catalogued), total(hidden), total(withdrawn) FROM articles),
                (SELECT count(*), total(count), coalesce(max(last_at), ?) FROM browsed),
                (SELECT count(*) FROM users), (SELECT count(*) FROM lists), (SELECT count(*) FROM forgotten)""",
            NO_TIME,
        )
        return dict(zip(names.split(), map(int, row), strict=True))

    def article_ids(self, *, removed_only: bool = False) -> list[str]:
        if removed_only:
            off_air = "withdrawn OR published_at > ?1 OR (expires_at > ?2 AND expires_at <= ?1)"
            return self.column(f"SELECT id FROM articles WHERE hidden OR {off_air}", now(), NO_TIME)
        return self.column("SELECT id FROM articles")

    def articles(self, ids: list[str], *, text: bool = True) -> list[StoredArticle]:
        short = (
            {}
            if text
            else {"lead": f"iif(title = '', substr(iif(lead = '', text, lead), 1, {OPENING}), '')", "text": "''"}
        )
        expressions = _OR_DEFAULT | short
        columns = ", ".join(expressions.get(name, name) for name in _COLUMNS)
        articles = [
            StoredArticle(*row) for row in self.rows(f"SELECT {columns} FROM articles WHERE id IN {_LIST}", ids)
        ]
        for article in articles:
            article.categories, article.tags = orjson.loads(str(article.categories)), orjson.loads(str(article.tags))
            article.catalogued, article.hidden, article.withdrawn = (
                bool(article.catalogued),
                bool(article.hidden),
                bool(article.withdrawn),
            )
        return articles

    def keys(self, ids: list[str], url_keys: list[str]) -> list[Key]:
        sql = f"SELECT id, url_key, catalogued FROM articles WHERE id IN {_LIST} OR url_key IN {_LIST}"
        return [Key(article_id, key, bool(catalogued)) for article_id, key, catalogued in self.rows(sql, ids, url_keys)]

    def readers(self) -> Iterator[tuple[str, str | None]]:
        with translated(self.name):
            yield from self.db.execute("SELECT id, sample FROM users")

    def known_readers(self, users: list[str], *, viewless: bool = False) -> list[str]:
        condition = "AND NOT EXISTS (SELECT 1 FROM browsed WHERE user = users.id)" * viewless
        return self.column(f"SELECT id FROM users WHERE id IN {_LIST} {condition}", users)

    def unviewed(self, articles: list[str]) -> list[str]:
        return self.column(f"{_LIST[1:-1]} WHERE NOT EXISTS (SELECT 1 FROM browsed WHERE article = value)", articles)

    def pairs(self, limit: int, *, users: Sequence[str] = (), articles: Sequence[str] = ()) -> list[Pair]:
        sql = f"SELECT user, article FROM browsed WHERE {'user' if users else 'article'} IN {_LIST} LIMIT ?"
        return self.rows(sql, list(users or articles), limit)

    def readers_of(self, articles: list[str]) -> list[str]:
        return self.column(f"SELECT user FROM browsed WHERE article IN {_LIST}", articles)

    def sample(self, articles: list[str], sampling: Sampling, *, strays: bool) -> list[list[str]]:
        seeds = zip(articles, multipliers(articles).tolist(), strict=True)
        return [self.column(_SAMPLE, *seed, sampling.spread, strays, sampling.size) for seed in seeds]

    def readers_between(self, start: int, end: int) -> list[str]:
        return self.column(
            """SELECT DISTINCT user FROM browsed WHERE last_at >= ?1 AND first_at < ?2 AND (
                first_at >= ?1 OR last_at < ?2
                OR EXISTS (SELECT 1 FROM json_each(times) WHERE value >= ?1 AND value < ?2))""",
            start,
            end,
        )

    def articles_of(self, users: list[str]) -> list[str]:
        return self.column(f"SELECT article FROM browsed WHERE user IN {_LIST}", users)

    def edges(self, users: list[str], among: list[str] | None = None) -> Edges:
        if among is None:
            return _edges(self.rows(f"{_EDGES} WHERE user IN {_LIST}", users))
        # The + makes SQLite walk from the readers, not try every pair.
        return _edges(self.rows(f"{_EDGES} WHERE user IN {_LIST} AND +article IN {_LIST}", users, among))

    def all_edges(self) -> Iterator[Edges]:
        with translated(self.name):
            cursor = self.db.execute(_EDGES)
            while rows := cursor.fetchmany(_BLOCK):
                yield _edges(rows)

    def views(self, users: list[str], articles: list[str] | None = None) -> Views:
        known = self.known_readers(list(dict.fromkeys(users)))
        if articles is None or not known:
            rows = self.rows(f"{_VIEWS} browsed WHERE user IN {_LIST}", known)
        else:
            rows = self.rows(
                f"""{_VIEWS} json_each(?) CROSS JOIN browsed
                    ON user = json_extract(value, '$[0]') AND article = json_extract(value, '$[1]')""",
                list(compress(zip(users, articles, strict=True), map(set(known).__contains__, users))),
            )
        times = [
            orjson.loads(all_times)
            if all_times
            else []
            if first == NO_TIME
            else [first]
            if first == last
            else [first, last]
            for _, _, first, last, all_times, _, _, _ in rows
        ]
        repeats = {row[:2]: repeats_from(orjson.loads(row[6])) for row in rows if row[6]}
        return Views(
            users=[row[0] for row in rows],
            articles=[row[1] for row in rows],
            times=times,
            untimed=[row[5] for row in rows],
            repeats=repeats,
            prompted={row[:2]: row[7] for row in rows if row[7]},
        )

    def forgotten(self, hashes: list[str] | None = None) -> list[str]:
        if hashes is None:
            return self.column("SELECT hash FROM forgotten")
        return self.column(f"SELECT hash FROM forgotten WHERE hash IN {_LIST}", hashes)

    def stored_list(self, user: str) -> list[str]:
        return self.column("SELECT article_id FROM recommended WHERE user_id = ? ORDER BY rank", user)

    def list_lengths(self, users: list[str]) -> dict[str, int]:
        return dict(self.rows(f"SELECT owner, json_array_length(articles) FROM lists WHERE owner IN {_LIST}", users))

    def listed_readers(self) -> list[str]:
        return self.column("SELECT owner FROM lists")

    def seen_files(self) -> list[str]:
        return self.column("SELECT fingerprint FROM seen_files")

    def records(self, kind: str, keys: list[str] | None = None) -> dict[str, Any]:
        sql = "SELECT key, value FROM records WHERE kind = ?"
        rows = self.rows(sql, kind) if keys is None else self.rows(f"{sql} AND key IN {_LIST}", kind, keys)
        return {key: orjson.loads(value) for key, value in rows}

    def records_between(self, kind: str, start: str, end: str, limit: int) -> dict[str, Any]:
        sql = "SELECT key, value FROM records WHERE kind = ? AND key > ? AND key < ? ORDER BY key LIMIT ?"
        return {key: orjson.loads(value) for key, value in self.rows(sql, kind, start, end, limit)}

    def put_records(self, kind: str, values: dict[str, Any]) -> None:
        self.rows(f"DELETE FROM records WHERE kind = ? AND key IN {_LIST}", kind, list(values))
        rows = ((kind, key, _json(value)) for key, value in values.items() if value is not None)
        self.db.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)

    def put_seen_files(self, fingerprints: list[str]) -> None:
        self.rows("DELETE FROM seen_files")
        self.rows(f"INSERT OR IGNORE INTO seen_files {_LIST[1:-1]}", fingerprints)

    def put_metadata(self, changed: dict[str, Any]) -> None:
        self.db.executemany("REPLACE INTO marker VALUES (?, ?)", changed.items())

    def put_change(self, change: Change) -> None:
        self.db.execute("INSERT INTO changes VALUES (?, ?, ?, ?)", change)

    def delete_changes(self, up_to: int) -> bool:
        self.db.execute("DELETE FROM changes WHERE revision <= ?", [up_to])
        return True

    def put_articles(self, articles: list[StoredArticle]) -> None:
        self.db.executemany(
            f"REPLACE INTO articles ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})",
            (
                vars(article) | {"categories": _json(article.categories), "tags": _json(article.tags)}
                for article in articles
            ),
        )

    def put_hidden(self, ids: list[str], hidden: bool) -> None:
        self.rows(f"UPDATE articles SET hidden = ? WHERE id IN {_LIST}", hidden, ids)

    def delete_articles(self, ids: list[str]) -> None:
        self.rows(f"DELETE FROM neighbours WHERE owner IN {_LIST}", ids)
        self.rows(f"DELETE FROM articles WHERE id IN {_LIST}", ids)

    def put_samples(self, samples: dict[str, str]) -> int:
        created = self._create_readers(list(samples))
        rows = ((sample, user, sample) for user, sample in samples.items())
        self.db.executemany("UPDATE users SET sample = ? WHERE id = ? AND sample IS NOT ?", rows)
        return created

    def put_views(self, new: Views, changed: Views) -> int:
        id_hashes = {user: id_hash(user) for user in dict.fromkeys(new.users + changed.users)}
        for views in (new, changed):
            all_times = [_json(times) if len(times) > 2 else None for times in views.times]
            columns = (
                views.users,
                views.articles,
                *derived(views),
                views.untimed,
                map(id_hashes.get, views.users),
                all_times,
            )
            repeats = [flat and _json(flat) for flat in flat_repeats(views)]
            # Several rows a statement, since each statement gives up the interpreter's lock and waits for it again.
            for rows in batches(zip(*columns, repeats, views.prompted_column(), strict=True), _VIEWS_AT_ONCE):
                self.db.execute(f"{_PUT_VIEWS} VALUES {', '.join([_VIEW] * len(rows))}", [*chain.from_iterable(rows)])
        return self._create_readers(list(id_hashes))

    def delete_views(self, pairs: list[Pair]) -> None:
        self.db.executemany("DELETE FROM browsed WHERE user = ? AND article = ?", pairs)

    def delete_readers(self, users: list[str]) -> int:
        self.rows(f"DELETE FROM browsed WHERE user IN {_LIST}", users)
        self.rows(f"DELETE FROM lists WHERE owner IN {_LIST}", users)
        return self.db.execute(f"DELETE FROM users WHERE id IN {_LIST}", [_json(users)]).rowcount

    def put_forgotten(self, hashes: list[str]) -> None:
        self.rows(f"INSERT OR IGNORE INTO forgotten {_LIST[1:-1]}", hashes)

    def put_lists(self, lists: list[Ranked]) -> None:
        self._put_ranked("lists", "users", lists)

    def put_similar(self, lists: list[Ranked]) -> None:
        self._put_ranked("neighbours", "articles", lists)

    def unlist(self, articles: list[str]) -> bool:
        gone = set(articles)
        for table, put in (("lists", self.put_lists), ("neighbours", self.put_similar)):
            holding = f"EXISTS (SELECT 1 FROM json_each(articles) WHERE value IN {_LIST})"
            put([ranked.without(gone) for ranked in self._ranked(table, holding, articles)])
        return True

    def unlist_read(self, views: Views) -> None:
        read = views.by_reader()
        lists = self._ranked("lists", f"owner IN {_LIST}", list(read))
        self.put_lists(
            [
                ranked.without(read[ranked.owner])
                for ranked in lists
                if not read[ranked.owner].isdisjoint(ranked.articles)
            ]
        )

    def _ranked(self, table: str, condition: str, ids: list[str]) -> list[Ranked]:
        rows = self.rows(f"SELECT owner, articles, scores FROM {table} WHERE {condition}", ids)
        return [Ranked(owner, orjson.loads(articles), orjson.loads(scores)) for owner, articles, scores in rows]

    def _create_readers(self, users: list[str]) -> int:
        return self.db.execute(f"INSERT OR IGNORE INTO users (id) {_LIST[1:-1]}", [_json(users)]).rowcount

    def _put_ranked(self, table: str, owner_table: str, lists: list[Ranked]) -> None:
        self.rows(
            f"DELETE FROM {table} WHERE owner IN {_LIST}", [ranked.owner for ranked in lists if not ranked.articles]
        )
        self.db.executemany(
            f"REPLACE INTO {table} SELECT id, ?, ? FROM {owner_table} WHERE id = ?",
            ((_json(ranked.articles), _json(ranked.scores), ranked.owner) for ranked in lists if ranked.articles),
        )


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()


def _edges(rows: list[Any]) -> Edges:
    users, *columns = zip(*rows, strict=True) if rows else [()] * 6
    return Edges(users, [1] * len(rows), *columns)
