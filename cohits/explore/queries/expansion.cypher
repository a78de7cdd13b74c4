// The seed expansion in small, one row a hop
// Hop 1 is a reader's last articles, hop 2 the readers who share most of them, and hop 3 what else those read.
MATCH (u:CohitsUser {id: $user})
WITH u, COLLECT {
  MATCH (u)-[b:BROWSED]->(a:CohitsArticle)
  RETURN a ORDER BY coalesce(b.last_at, 0) DESC LIMIT 5
} AS seeds
WITH u, seeds, COLLECT {
  UNWIND seeds AS seed
  CALL (u, seed) {
    MATCH (seed)<-[b:BROWSED]-(other:CohitsUser)
    WHERE other <> u
    RETURN other ORDER BY coalesce(b.last_at, 0) DESC LIMIT 1000
  }
  WITH other, count(*) AS shared
  RETURN other ORDER BY shared / sqrt(COUNT { (other)-[:BROWSED]->() }) DESC, other.id LIMIT 8
} AS readers
WITH u, seeds, readers, COLLECT {
  UNWIND readers AS other
  MATCH (other)-[:BROWSED]->(a:CohitsArticle)
  WHERE NOT EXISTS { (u)-[:BROWSED]->(a) }
  WITH a, count(*) AS links
  RETURN a ORDER BY links DESC, a.id LIMIT 10
} AS articles
UNWIND [[1, seeds, [u], seeds], [2, readers, readers, seeds], [3, articles, readers, articles]] AS step
WITH step[0] AS hop, step[1] AS added, step[2] AS people, step[3] AS stories
RETURN hop, [node IN added | node.id] AS added, COLLECT {
  UNWIND people AS person
  MATCH view = (person)-[:BROWSED]->(a:CohitsArticle)
  WHERE a IN stories
  RETURN view
} AS views;
