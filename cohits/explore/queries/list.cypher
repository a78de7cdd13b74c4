// A reader's stored list, as a site should read it
// The array is always whole. The RECOMMENDED edges can be seen half replaced while a refresh commits.
MATCH (u:CohitsUser {id: $user})
WITH u.recommended AS ids
UNWIND range(1, size(ids)) AS rank
MATCH (a:CohitsArticle {id: ids[rank - 1]})
RETURN rank, a.id AS article_id, a.title AS title, a.url AS url
ORDER BY rank;
