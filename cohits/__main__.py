import sys

from cohits.cli import main

sys.exit(main())
