"""twowave lock"""

import warnings
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

lazy from mistune import create_markdown

from twowave.commands import run
from twowave.errors import Refusal, refusing_os_errors
from twowave.plans import documents, guards, locks
from twowave.plans import plan as plans
from twowave.plans.locks import Lock
from twowave.results import ownership
from twowave.results.publishing import publish
from twowave.running import forms
from twowave.running.jobs import Options
from twowave.study import chain, schedule
lazy from twowave.analysis import forecasting, history, pins, soundness


@dataclass
class _Locked:
    locks: dict[Path, Lock] = field(default_factory=dict)  # the new ones, by plan
    files: dict[Path, bytes] = field(default_factory=dict)  # that go beside them
    pinned: list[Path] = field(default_factory=list)
    wild: list[str] = field(default_factory=list)


def lock(plan: str | Path, reason: str | None = None) -> None:
    """Pin a plan and its data, attach outcomes or, with a `reason`, record an amendment.

    A value that stands far from the rest of its wave is named in a warning.
    """
    with refusing_os_errors():
        done = _lock_all([Path(plan)], reason, Options())
    for sentence in done.wild:
        warnings.warn(sentence, stacklevel=2)


def main(options: Namespace) -> int:
    chosen = Options(options.out, trust=options.trust, starting=run.announce)
    done = _lock_all(options.plans, options.reason, chosen)
    study = any(map(chain.is_study, options.plans))
    print(forms.fill("commands/lock.txt.j2", done=done, plans=options.plans, study=study), end="")
    return 0


def _lock_all(files: Sequence[Path], reason: str | None, options: Options) -> _Locked:
    reason, done = " ".join((reason or "").split()), _Locked()
    study = {file.resolve() for file in files if chain.is_study(file)}
    for file in files:
        if file.resolve() not in study:
            _lock_own(file, reason, options.out or file.parent / "rendered", done)
    for root in sorted(set(map(chain.root_of, study))):
        done.locks |= schedule.relock(root, study, reason, options)
    texts = {locks.beside(file): locks.dumps(new).encode() for file, new in done.locks.items()}
    private = [locks.beside(f, locks.PRIVATE) for f in files if f.resolve() not in study]
    publish(done.files | texts, private, done.pinned)
    return done


def _lock_own(file: Path, reason: str, out: Path, done: _Locked) -> None:
    """Pin the plan and the data, once the data is seen to fit the plan. Nothing is scored."""
    plan = plans.load(file)
    old = locks.load(file, Lock) if locks.beside(file).exists() else None
    if (private := locks.beside(file, locks.PRIVATE)).is_file():
        pins.load(private)  # which refuses one that holds anything but plain arrays
    hashes = locks.plan_sha256(file), guards.hashes(file, plan, old)
    if old and (old.plan_sha256, old.input_sha256) == hashes:
        return
    last = ownership.last_result(file, plan.name, old, out)
    waves = soundness.read_so_far(file.parent, plan)
    new = history.first_lock(plan, waves, hashes, reason)
    if old := old or history.recovered(file, new, last):
        if not (reason or locks.beside(file).exists() or old.plan_sha256 == new.plan_sha256):
            raise Refusal(
                f"{file} is not shown to be the plan that was locked here, whose lock is gone. "
                'Restore the lock, or say why with --reason "...". For a new study, move away the '
                "old one's results, statement and private file."
            )
        since = history.Since(file, plan, waves, old)
        new = history.continued(since, new, reason, last.decision if last else [])
    if new.history.waiting:
        told = {"file": file, "text": documents.read_text(file), "plan": plan, "lock": new}
        told |= {"forecasts": forecasting.forecasts(plan), "as_html": create_markdown()}
        written = {}
        for name, last_written in new.history.statements.items():
            ownership.require_marked(path := locks.beside(file, name), locks.STATEMENTS[name])
            if last_written and path.exists() and not locks.matches(path, last_written):
                raise Refusal(f"{path} was edited, and would be replaced. Move it away first.")
            done.files[path] = forms.fill(f"{name}.j2", told).encode()
            written[name] = locks.sha256(done.files[path])
        new = new.with_statements(written)
    if waves:
        done.files[private] = pins.dumps(pins.of(waves), new)
        new = new.with_history(cases_sha256=locks.sha256(done.files[private]))
    done.locks[file] = new
    done.pinned += [file, *guards.inputs(file, plan).values()]
    done.wild += [line for each in waves.values() for line in soundness.wild(plan, each)]
