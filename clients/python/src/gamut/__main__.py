"""The gamut command, for an installation from a wheel."""

import os
import subprocess
import sys

from ._program import locate


def main() -> None:
    command = [locate(), *sys.argv[1:]]
    if os.name == "posix":
        os.execv(command[0], command)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
