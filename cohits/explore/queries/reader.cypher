// A reader's last 25 articles, and the list that the last refresh stored for them
MATCH (u:CohitsUser {id: $user})
RETURN u AS reader,
  COLLECT {
    MATCH view = (u)-[b:BROWSED]->(:CohitsArticle)
    RETURN view ORDER BY coalesce(b.last_at, 0) DESC LIMIT 25
  } AS history,
  COLLECT {
    MATCH place = (u)-[r:RECOMMENDED]->(:CohitsArticle)
    RETURN place ORDER BY r.rank LIMIT 25
  } AS list;
