// Readers who have no stored list, the most recently seen first
// They came after the last refresh, were not active when it ran, or have read everything.
MATCH (u:CohitsUser)
WHERE u.recommended IS NULL
CALL (u) { MATCH (u)-[b:BROWSED]->() RETURN count(b) AS articles, max(b.last_at) AS last }
WITH u, articles, last ORDER BY coalesce(last, 0) DESC, u.id LIMIT 50
RETURN u.id AS user_id, articles, CASE WHEN last IS NOT NULL THEN datetime({epochMillis: last / 1000}) END AS last_seen;
