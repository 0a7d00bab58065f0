"""`python -m tests.standin FOLDER` builds the stand-in there and prints the flags that use it."""

import shlex
import sys

from tests.standin import build

if len(sys.argv) != 2:
    sys.exit("usage: python -m tests.standin FOLDER")
print(shlex.join(build(sys.argv[1])))
