import argparse
import os
from contextlib import suppress

from cohits.cli.common import add_method, log, open_site
from cohits.errors import MissingExtraError
from cohits.scoring.registry import DEFAULT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=8000, help="0 picks a free one (default: 8000)")
    add_method(parser)
    parser.epilog = "With COHITS_API_KEY set, requests must carry that key. Any address but loopback needs one."


def run(args: argparse.Namespace) -> None:
    try:
        from cohits.service.server import bind, serve
    except ModuleNotFoundError as error:
        raise MissingExtraError("serve") from error

    key = os.environ.get("COHITS_API_KEY") or None
    # Being told to stop is how a service ends well.
    with suppress(KeyboardInterrupt), bind(args.host, args.port, key) as listener, open_site(args, create=True) as site:
        serve(site, args.method or DEFAULT, listener, key)
    log.info("Stopped")
