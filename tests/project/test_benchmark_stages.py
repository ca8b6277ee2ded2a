"""The profile names functions of pirlib, and would go blind if a conversion stopped calling one."""

from tests.benchmarks import fleets, stages


def test_a_conversion_passes_every_stage_of_the_profile():
    seconds = stages.seconds_by_stage((fleets.SMALL / "inference.json").read_bytes())
    assert set(seconds) == {*stages.STAGES, stages.REST}
