import argparse
import time
from contextlib import ExitStack, suppress
from typing import Any

from cohits.cli.common import add_k, add_method, log, open_site
from cohits.cli.ingest_options import add_options, options_from
from cohits.cli.spelling import with_flags
from cohits.errors import CohitsError, InputError, StoreUnavailableError
from cohits.times import SECOND, duration

_RETRY_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_k(parser)
    add_method(parser)
    parser.add_argument("--output", metavar="FILE", help="also write the lists to a .csv, .tsv, .json(l) or .parquet")
    parser.add_argument("--file-only", action="store_true", help="write --output and leave the stored lists alone")
    parser.add_argument("--every", metavar="TIME", help="keep running, and refresh every 15m, 1h, ...")
    parser.add_argument("--all", action="store_true", help="cover every reader, not only the active ones")
    parser.add_argument("--active", default="30d", metavar="TIME", help="what counts as active (default: 30d)")
    parser.add_argument("--from", dest="folder", metavar="FOLDER", help="first ingest whatever is new in this folder")
    parser.add_argument("--cluster", metavar="ADDRESS", help="spread the readers over this Dask scheduler's workers")
    parser.add_argument("--force", action="store_true", help="write even if nothing is new")
    add_options(parser)


def run(args: argparse.Namespace) -> None:
    plan = {name: getattr(args, name) for name in ("k", "method", "output", "file_only", "active", "folder", "cluster")}
    plan |= {"all_readers": args.all, "force": args.force, "ingest_options": options_from(args)}
    plan["dry_run"] = plan["ingest_options"].pop("dry_run", False)
    if args.every and args.dry_run:
        raise InputError("--dry-run shows one run, so it goes without --every")
    if args.every:
        with suppress(KeyboardInterrupt):  # being told to stop is how a loop ends well
            _loop(args, plan, duration(args.every) / SECOND)
        log.info("Stopped")
    else:
        with open_site(args, create=bool(args.folder) and not args.dry_run) as site:
            print(with_flags(site.refresh(**plan)))


def _loop(args: argparse.Namespace, plan: dict[str, Any], seconds: float) -> None:
    """Wrong options or a wrong password end the loop at once. Any failure of a run only waits for the next."""
    from cohits.tasks.refresh.plan import Plan

    Plan(**plan).check()
    with ExitStack() as stack:
        site = None
        while True:
            started, pause = time.monotonic(), seconds
            try:
                site = site or stack.enter_context(open_site(args, create=True))
                print(time.strftime("%FT%TZ", time.gmtime()), with_flags(site.refresh(**plan)), flush=True)
            except StoreUnavailableError as error:
                log.error("cohits: %s", error)
                pause = min(seconds, _RETRY_SECONDS)
            except (CohitsError, OSError) as error:
                if site is None or isinstance(error, BrokenPipeError):
                    raise
                log.error("cohits: %s", error)
            time.sleep(max(0, started + pause - time.monotonic()))
