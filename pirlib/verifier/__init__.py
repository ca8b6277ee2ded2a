"""Check a program against one release: all that Paddle's verifier rejects, and what it misses and crashes on."""

from __future__ import annotations

from pirlib.diagnostics.findings import ConfigError, Diagnostic
from pirlib.ir.nodes import Program
from pirlib.targets.releases import shipped_releases
from pirlib.verifier.survey import Survey


def verify(program: Program, *, release: str) -> list[Diagnostic]:
    """List every problem that keeps `program`, as it stands, from running in `release`.

    No patch is applied first, not even those of Paddle's own loader; `pirlib.audit` accounts for them.
    """
    target = shipped_releases().target(release)
    if not target.is_paddle3:
        raise ConfigError(f"{target} is no release of Paddle 3; use `pirlib.audit(data, to={target.name!r})`")
    return [finding.worded(str(target)) for finding in Survey(program).findings(target.release)]
