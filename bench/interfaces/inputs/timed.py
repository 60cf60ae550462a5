"""Runs two statements, and prints the CPU seconds that had gone before the second. $NAME is a variable's value."""

import os
import sys
import time

import pandas as pd
from model import cheap

import gamut

names = {"gamut": gamut, "pd": pd, "cheap": cheap}
exec(sys.argv[1], names)
print(f"{time.process_time():f}", flush=True)
exec(os.path.expandvars(sys.argv[2]), names)
os._exit(0)  # tidying up takes longer than a small job
