"""Turns a table of runs into a table of answers, as a job in a batch queue would."""

import csv
import sys

from model import simulate

answers = csv.DictWriter(sys.stdout, ["id", "mean", "swing"])
answers.writeheader()
for run in csv.DictReader(sys.stdin):
    outputs = simulate(float(run["growth"]), float(run["start"]))
    answers.writerow({"id": run["id"], **outputs})
