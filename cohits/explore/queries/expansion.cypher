// The subgraphs that the blend expands from a reader's last five articles, one row each
// Hop 1 samples the article's readers, and hop 2 takes their views around that one. Only eight readers' views are drawn.
MATCH (:CohitsUser {id: $user})-[own:BROWSED]->(seed:CohitsArticle)
WITH own, seed, EXISTS { (c:CohitsArticle) WHERE c.catalogued } AS catalogue
WHERE NOT catalogue OR seed.catalogued OR seed.url_key IS NULL  // a URL outside the catalogue links nobody
WITH seed, catalogue, own.last_at IS NOT NULL AS timed ORDER BY coalesce(own.last_at, 0) DESC, seed.id DESC LIMIT 5
WITH seed, catalogue, CASE WHEN timed THEN 10 ELSE 100 END AS window, COLLECT {
  MATCH (seed)<-[b:BROWSED]-(u:CohitsUser)
  WITH u ORDER BY coalesce(b.last_at, 0) - 3600000000 * log((u.draw * seed.draw % 2147483647 + 0.5) / 2147483647) DESC
  WHERE EXISTS {
    (u)-[:BROWSED]->(a:CohitsArticle) WHERE a <> seed AND (NOT catalogue OR a.catalogued OR a.url_key IS NULL)
  }
  RETURN u LIMIT 200
} AS sample
WITH seed, COLLECT {
  UNWIND sample AS u
  WITH u, COLLECT {
    MATCH view = (u)-[b:BROWSED]->(a:CohitsArticle)
    WHERE NOT catalogue OR a.catalogued OR a.url_key IS NULL
    RETURN view ORDER BY coalesce(b.times[0], u.draw * a.draw % 2147483647 - 4611686018427387904), a.id
  } AS views
  WHERE size(views) <= 1000  // a reader of more is taken for a robot
  WITH u, views, [at IN range(0, size(views) - 1) WHERE nodes(views[at])[1] = seed][0] - window / 2 AS start
  WITH u, views, CASE WHEN start > size(views) - window THEN size(views) - window ELSE start END AS start
  WITH u, views, CASE WHEN start < 0 THEN 0 ELSE start END AS start
  RETURN {reader: u.id, views: views[start..start + window]}
} AS members
RETURN seed AS article, [member IN members | member.reader] AS readers,
  COLLECT { UNWIND members AS member UNWIND member.views AS view RETURN DISTINCT nodes(view)[1].id } AS reached,
  COLLECT { UNWIND members[..8] AS member UNWIND member.views AS view RETURN view } AS views;
