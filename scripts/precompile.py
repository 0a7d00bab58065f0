"""Compiles a clone's modules and templates, even where PYTHONDONTWRITEBYTECODE is set.

Otherwise every command, and every worker process, would compile them again.
"""

import compileall
import sys

import recognizer
from recognizer.targets.target import target_names
from recognizer.transform.support.templates import templates_of

sys.dont_write_bytecode = False
compileall.compile_dir(recognizer.__path__[0], quiet=2)
for target in target_names():
    templates_of(target).compile()
