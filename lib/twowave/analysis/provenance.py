"""Where a run came from and where it goes: its lock, its checks, and the folder for its files."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from twowave import __version__
from twowave.plans import amendments, locks
from twowave.plans.documents import FORMAT_VERSION
from twowave.plans.plan import Plan
from twowave.results import ownership
from twowave.results.publishing import publish
from twowave.results.result import Check, Result, figures_sha256

PACKAGES = ("numpy", "scipy", "pandas", "matplotlib", "papermill", "nbconvert")
SETTINGS = ("interval", "confidence", "level", "hold_out", "folds", "resample_groups", "tie")


@dataclass(frozen=True, kw_only=True)
class Provenance:
    lock: locks.Lock  # with the seed and resamples that this run uses
    locked: bool = True  # whether those, and every hash, are the stored ones
    inputs: Mapping[str, str] = field(default_factory=dict)  # hashes, besides the lock's own
    checks: list[Check] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)  # what an older lock left open
    earlier_verdicts: Mapping[str, list[str]] = field(default_factory=dict)  # by amended hash
    out: Path | None = None  # without it, nothing is written
    sensitivity: str = ""  # the folder of that page, within `out`
    public_ids: bool = False  # whether ids are published pseudonyms, which a page may show
    decimals: int | None = None  # that a result keeps; by default, all
    credit: str | None = None

    def result(self, plan: Plan, files: Mapping[str, bytes], **content: Any) -> Result:
        """The one way to a Result: what was found, with where it came from."""
        claim = "The seed, the resamples and every hash are the lock's"
        locked = Check.of(self.locked, claim, unless="this is not the locked run")
        found = Result(
            format_version=FORMAT_VERSION,
            plan=plan.name,
            locked_run=self.locked,
            public_ids=self.public_ids,
            labels=plan.labels,
            settings={
                "seed": self.lock.seed,
                "resamples": self.lock.resamples,
                **{name: getattr(plan, name) for name in SETTINGS},
                **plan.bounds_and_scale,
            },
            limits=plan.limits,
            amendments=self.amendments(plan),
            cautions=self.cautions,
            history=self.lock.history,
            checks=[*self.hash_checks(), *self.checks, locked],
            packages={"twowave": __version__, **{name: version(name) for name in PACKAGES}},
            credit=self.credit,
            **content,
        )
        stored = json.loads(json.dumps(found.content), parse_float=self._as_stored)
        made = {name: locks.sha256(data) for name, data in files.items()}
        if found.verdict:
            made["figures"] = figures_sha256(stored)
        return Result.of(stored | {"hashes": self.hashes | made}, "The result")

    def store(self, name: str, result: Result, files: Mapping[str, bytes]) -> None:
        if self.out:
            ownership.require_own(self.out / name, self.lock, locked_run=self.locked)
            every = {"result.json": result.dumps().encode(), **files}
            private = [] if self.public_ids else [self.out / name / file for file in files]
            publish({self.out / name / file: content for file, content in every.items()}, private)

    @property
    def hashes(self) -> dict[str, str]:
        return {"plan": self.lock.plan_sha256, **self.lock.input_sha256, **self.inputs}

    def amendments(self, plan: Plan) -> list[dict[str, Any]]:
        """Those that the plan declares, then those that its lock records."""
        found: list[dict[str, Any]] = [{"reason": declared.reason} for declared in plan.amendments]
        for change in self.lock.amendments:
            entry = asdict(change)
            if change.changes is not None:
                entry["changes"] = [
                    {"key": c.key, "old": json.loads(c.old), "new": json.loads(c.new)}
                    for c in change.changes
                ]
            if not change.earlier_verdict:
                entry |= amendments.earlier(self.earlier_verdicts.get(change.before, []))
            found.append(entry)
        return found

    def status(self, *keys: str) -> str:
        """Whether an amendment touched those keys of the plan, or the files that they name."""
        status = "as planned"
        for change in self.lock.amendments:
            if change.changes is not None:
                touched = [c.key.split(".")[0] for c in change.changes]
            elif change.file.endswith((".yaml", ".yml")):
                status, touched = "perhaps amended", []  # its old values are unknown
            else:
                touched = ["notebook" if change.file.endswith((".ipynb", ".py")) else "data"]
            if change.can_move_verdict and any(key in keys for key in touched):
                return "amended"
        return status

    def hash_checks(self) -> list[Check]:
        amended = {change.after for change in self.lock.amendments}
        names = {"plan": "The plan", "code": "The code that computes"}
        checks = []
        for file, sha in self.hashes.items():
            state = "last amended" if sha in amended else "locked"
            checks.append(Check(f"{names.get(file, file)} is as {state}", sha256=sha))
        return checks

    def _as_stored(self, written: str) -> float:
        """To the decimals that are kept, and never a negative zero."""
        value = float(written)
        return (value if self.decimals is None else round(value, self.decimals)) + 0.0
