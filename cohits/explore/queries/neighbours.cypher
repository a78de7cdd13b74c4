// An article's nearest neighbours by text, as the last refresh stored them
MATCH link = (:CohitsArticle {id: $article})-[s:SIMILAR]->(other:CohitsArticle)
RETURN other.id AS article_id, other.title AS title, s.score AS score, link
ORDER BY score DESC, article_id;
