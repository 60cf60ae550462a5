"""Turns a table of runs into a table of answers, as a job in a batch queue would."""

import csv
import sys

from model import simulate

answers = csv.DictWriter(sys.stdout, ["id", "amplitude", "lag"])
answers.writeheader()
for run in csv.DictReader(sys.stdin):
    outputs = simulate(float(run["damping"]), float(run["drive"]))
    answers.writerow({"id": run["id"], **outputs})
