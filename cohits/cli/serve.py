"""`cohits serve`"""

import argparse
import os
from contextlib import suppress

from cohits.cli.common import log, open_site
from cohits.cli.flags import add_flags, parsed
from cohits.errors import MissingExtraError
from cohits.scoring.registry import DEFAULT
from cohits.service.options import ServeOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, ServeOptions)
    parser.epilog = "With COHITS_API_KEY set, requests must carry that key. Any address but loopback needs one."


def run(args: argparse.Namespace) -> None:
    try:
        from cohits.service.server import bind, serve
    except ModuleNotFoundError as error:
        raise MissingExtraError("serve") from error

    options, key = parsed(args, ServeOptions), os.environ.get("COHITS_API_KEY") or None
    # Being told to stop is how a service ends well.
    with (
        suppress(KeyboardInterrupt),
        bind(options.host, options.port, key) as listener,
        open_site(args, create=True) as site,
    ):
        serve(site, options.method or DEFAULT, listener, key)
    log.info("Stopped")
