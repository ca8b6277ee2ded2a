"""Where the time of `one_model` goes: the same conversions in this process, with a clock around each stage."""

import time
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

import pirlib
from pirlib.model import conversion, stages
from pirlib.rules.matcher import Matcher
from pirlib.serde import codec
from pirlib.verifier.survey import Survey
from tests.benchmarks import fleets

ROUNDS = 30
REST = "the rest, mostly freeing the two programs"
STAGES = {
    "decode, and decode again": [(codec, "loads_compact")],
    "check the spelling, repair": [(stages, "read")],
    "index the operators": [(stages, "Editor")],
    "undo cures": [(stages, "undo_cures")],
    "find the source": [(stages, "find_source")],
    "move": [(stages, "move")],
    "search for hazards": [(Matcher, "search")],
    "cure": [(stages, "cure")],
    "encode": [(codec, "dumps")],
    "verify": [(Survey, "__init__"), (Survey, "findings")],
    "list the weights": [(conversion, "check_weights_file")],
}


class Clock:
    """Charges each moment of CPU time to the innermost stage that is running."""

    def __init__(self):
        self.seconds = Counter()
        self._running = [REST]
        self._last = time.process_time()

    def charge(self):
        now = time.process_time()
        self.seconds[self._running[-1]] += now - self._last
        self._last = now

    def around(self, stage, function):
        def timed(*arguments, **options):
            self.charge()
            self._running.append(stage)
            try:
                return function(*arguments, **options)
            finally:
                self.charge()
                self._running.pop()

        return timed


def seconds_by_stage(program):
    clock = Clock()
    with ExitStack() as patches:
        for stage, functions in STAGES.items():
            for owner, name in functions:
                patches.enter_context(patch.object(owner, name, clock.around(stage, getattr(owner, name))))
        clock.charge()
        clock.seconds.clear()
        outcome = pirlib.convert(program, to="3.3.1", files=pirlib.ModelFiles("inference.json", None))
        clock.charge()
    assert outcome.status == "converted", outcome.diagnostics
    return clock.seconds


def one_model_by_stage(_scratch):
    """Each stage's best time, as the mean over the nine architectures."""
    runs = [[seconds_by_stage(program) for _ in range(ROUNDS)] for program in fleets.architectures().values()]
    best = {stage: sum(min(run[stage] for run in own) for own in runs) / len(runs) for stage in (*STAGES, REST)}
    total = sum(best.values())
    for stage, seconds in best.items():
        yield stage, f"{seconds * 1e3:.2f} ms", f"all stages: {total * 1e3:.2f} ms", f"{seconds / total:.0%}"


BENCHMARKS = {one_model_by_stage.__name__: one_model_by_stage}
