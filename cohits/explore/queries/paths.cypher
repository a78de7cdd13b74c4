// The paths from a reader to an article: through other readers, and through similar text
MATCH (u:CohitsUser {id: $user})
MATCH (target:CohitsArticle {id: $article})
WITH u, target, COLLECT {
  MATCH (u)-[b:BROWSED]->(a:CohitsArticle)
  WHERE a <> target
  RETURN a ORDER BY coalesce(b.last_at, 0) DESC LIMIT 10
} AS history
WITH u, target, history, COLLECT {
  // Of the article's newest readers, those with the largest share of their reading in this history
  MATCH (target)<-[b:BROWSED]-(other:CohitsUser)
  WHERE other <> u
  WITH other ORDER BY coalesce(b.last_at, 0) DESC LIMIT 1000
  MATCH (other)-[:BROWSED]->(a)
  WHERE a IN history
  WITH other, count(a) AS shared
  RETURN other ORDER BY shared / sqrt(COUNT { (other)-[:BROWSED]->() }) DESC, other.id LIMIT 8
} AS others
RETURN u AS reader, target AS article,
  COLLECT {
    UNWIND others AS other
    UNWIND history AS a
    MATCH path = (u)-[:BROWSED]->(a)<-[:BROWSED]-(other)-[:BROWSED]->(target)
    RETURN path
  } AS through_readers,
  COLLECT {
    UNWIND history AS a
    MATCH path = (u)-[:BROWSED]->(a)-[:SIMILAR]-(target)
    RETURN path
  } AS through_text;
