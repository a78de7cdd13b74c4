"""The speed table: cohits beside its peers, in one run.

COHITS_DATA=data python -m benchmarks.speed
"""

import argparse
import logging
import os
import tempfile
from pathlib import Path

from benchmarks.rows import box, commands, freshness, growth, http, neo4j, results, scoring, sources, text
from benchmarks.sites import Sites
from benchmarks.timing import HEADER

GROUPS = {
    "blend": scoring.blend,
    "paper": scoring.paper,
    "mf": scoring.factorization,
    "text": text.japanese,
    "commands": commands.whole_commands,
    "http": http.recommendations,
    "box": box.page_views,
    "results": results.counting,
    "freshness": freshness.under_load,
    "sources": sources.loading,
    "neo4j": neo4j.against_plain_cypher,
    "growth": growth.tenfold,
    "extremes": growth.extremes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--logs", nargs="+", help="only these, of 1x, 10x and the real logs")
    parser.add_argument("--repeats", type=int, default=5, help="work that takes long is repeated less often")
    parser.add_argument("--keep", type=Path, help="keep the simulated logs and their stores here for the next run")
    args = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["COHITS_CACHE"] = scratch
        if args.keep:
            args.keep.mkdir(parents=True, exist_ok=True)
        sites = Sites(args.keep or Path(scratch), Path(scratch), args.logs)
        print(HEADER)
        for name in args.rows:
            for line in GROUPS[name](sites, args.repeats):
                print(line, flush=True)


if __name__ == "__main__":
    main()
