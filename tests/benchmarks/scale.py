"""How the job grows with the fleet: memory, processor time, files opened and waivers."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path
from typing import NamedTuple

import pipelines
import pirlib
from pipelines.report.policy import Policy
from tests.benchmarks import fleets
from tests.support import PIRFLEET


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of all its processes."""
    megabytes: float
    """The peak of the largest."""


def cost_of(*command):
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def cost_of_job(mode, source, scratch):
    with tempfile.TemporaryDirectory(dir=scratch) as fresh:
        output = [Path(fresh, "models")] if mode == "convert" else []
        return cost_of(PIRFLEET, mode, source, *output, "--report", Path(fresh, "report"))


def many_models(scratch):
    for count in (10_000, 100_000):
        fleets.write_small_fleet(scratch / str(count), count)
    for mode in ("convert", "audit"):
        few, many = (cost_of_job(mode, scratch / str(count), scratch) for count in (10_000, 100_000))
        yield (
            f"{mode} 100,000 small models, largest process",
            f"{many.megabytes:.0f} MB",
            f"10,000: {few.megabytes:.0f} MB",
            f"{many.megabytes / few.megabytes:.2f}x the memory",
        )
        yield (
            f"{mode} 100,000 small models, CPU",
            f"{many.cpu_seconds:.0f} s",
            f"10,000: {few.cpu_seconds:.1f} s",
            f"{many.cpu_seconds / few.cpu_seconds:.1f}x the time",
        )


def overhead(scratch):
    fleets.write_small_fleet(scratch / "in", 10_000)
    bare = cost_of(sys.executable, fleets.HERE / "bare_loop.py", scratch / "in", scratch / "out").cpu_seconds
    ours = cost_of_job("convert", scratch / "in", scratch).cpu_seconds
    yield (
        "command on 10,000 small models, CPU",
        f"{ours:.1f} s",
        f"bare loop: {bare:.1f} s",
        f"{ours / bare:.2f}x the time",
    )


def flat_folder(scratch):
    opened = []
    sys.addaudithook(lambda event, details: event == "open" and str(scratch) in str(details[0]) and opened.append(1))
    counts = []
    for size in (100, 1000):
        (folder := scratch / str(size)).mkdir()
        for number in range(size):
            for suffix in (".json", ".pdiparams"):
                shutil.copy(fleets.SMALL / f"inference{suffix}", folder / f"m{number}{suffix}")
            (folder / f"m{number}_infer.yml").touch()
        opened.clear()
        pipelines.run(
            pipelines.Job(mode="convert", input=folder, output=f"{folder}-out", report=f"{folder}-report", workers=1)
        )
        counts.append(len(opened))
    few, many = counts
    yield "files opened, 1,000 programs in one folder", f"{many:,}", f"100: {few:,}", f"{many / few:.1f}x the files"


def waivers(_):
    finding = pirlib.Diagnostic("weights-missing", pirlib.Severity.WARNING, "", "")
    spellings = ("team/m{}", "team/m{}/**", "**/m{}/*.json", "team/m{}/inf*")

    def seconds(count):
        given = [
            pipelines.Waiver(code=finding.code, path=spellings[n % 4].format(n), reason="known", expires=date.max)
            for n in range(count)
        ]
        records = [
            pipelines.Record(f"team/m{n}/inference.json", pirlib.Status.AUDITED, diagnostics=[finding])
            for n in range(count)
        ]
        began = time.process_time()
        policy = Policy("warning", given, date.min, None)
        assert not any(policy.judge(record).failing for record in records)
        return time.process_time() - began

    few, many = (min(seconds(count) for _ in range(5)) for count in (600, 6000))
    yield "6,000 waivers on 6,000 models", f"{many:.3f} s", f"600 on 600: {few:.4f} s", f"{many / few:.1f}x the time"


BENCHMARKS = {b.__name__: b for b in (many_models, overhead, flat_folder, waivers)}
