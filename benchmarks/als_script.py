"""What a site might run in place of `cohits refresh`: python als_script.py OUTPUT VIEWS..."""

import sys

import numpy as np
import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

threadpool_limits(1, "blas")
log = pd.concat(map(pd.read_csv, sys.argv[2:]))
(rows, users), (columns, articles) = pd.factorize(log["user_id"]), pd.factorize(log["article_id"])
views = sparse.csr_matrix((np.ones(len(log), np.float32), (rows, columns)))
model = AlternatingLeastSquares(factors=64, random_state=0)
model.fit(views, show_progress=False)
chosen, scores = model.recommend(np.arange(len(users)), views, N=10)
lists = {"user_id": users.repeat(10), "rank": np.tile(np.arange(1, 11), len(users))}
pd.DataFrame(lists | {"article_id": articles[chosen.ravel()], "score": scores.ravel()}).to_csv(sys.argv[1], index=False)
