"""Serves the model over UM-Bridge. It needs the package umbridge."""

from typing import Any

import umbridge
from model import simulate

Config = dict[str, Any]


class Logistic(umbridge.Model):
    def get_input_sizes(self, config: Config) -> list[int]:
        return [2]

    def get_output_sizes(self, config: Config) -> list[int]:
        return [2]

    def supports_evaluate(self) -> bool:
        return True

    def __call__(self, inputs: list[list[float]], config: Config) -> list[list[float]]:
        return [list(simulate(*inputs[0]).values())]


umbridge.serve_models([Logistic("logistic")], 4242)
