"""twowave size"""

from argparse import Namespace

from twowave.analysis import soundness
from twowave.cohorts.cohort import complete
from twowave.errors import Refusal
from twowave.plans import locks
from twowave.plans import plan as plans
from twowave.sensitivity import assumed, page, sizing
from twowave.study import chain, start


def main(options: Namespace) -> int:
    file, r, dropout = options.plan, options.correlation, options.dropout
    if dropout is not None and not 0 <= dropout < 1:
        raise Refusal(f"--dropout is a share from 0 to under 1, such as 0.2, not {dropout:g}.")
    if r is not None and not 0 < abs(r) < 1:
        raise Refusal(f"--correlation must lie between -1 and 1, and not be 0, but is {r:g}.")
    own = None if chain.is_study(file) else plans.load(file)
    waves = soundness.read_so_far(file.parent, own) if own else {}
    said = None
    if r is not None:
        run, said = assumed.run(own or chain.load(file), r, waves.get("data"))
    elif own and soundness.awaited(own, waves):
        raise Refusal(f"{file} has no outcomes yet to go by. Assume some, as in --correlation 0.3.")
    elif own and not locks.beside(file).exists():
        run = assumed.unlocked(own, *map(complete, waves.values()))
    else:
        run = page.with_stored_models(start.any_run(file, {}), file.parent)
    studies = sizing.Studies(run.evaluation, run.pair(), run.rule)
    dropout = sizing.dropout(run.cohort) if dropout is None else dropout
    found = sizing.size(studies, dropout, effort=4 if said else 1)
    for paragraph in page.prose("advice")(run, found, said).splitlines():
        print(paragraph.striptags())
    return 0
