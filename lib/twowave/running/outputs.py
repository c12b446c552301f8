"""Every file that a set of jobs produces, in memory and under its final path."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from twowave.running.batch import running
from twowave.running.jobs import Job
from twowave.study import chain


def produce(jobs: Sequence[Job]) -> dict[Path, bytes]:
    made: dict[Job, dict[str, bytes]] = {}
    with running(jobs) as finished:
        from twowave.running import pages as report  # loaded while the notebooks run

        if any(job.plan.study for job in jobs):
            import twowave.study.index  # noqa: F401

        for done in finished:
            result, study = json.loads(done.files["result.json"]), bool(done.job.plan.study)
            page = report.render(done.notebook, result, _links(done.job), study=study)
            made[done.job] = done.files | {"report.html": page.encode()}
    files = {job.folder / name: made[job][name] for job in jobs for name in sorted(made[job])}
    for out in dict.fromkeys(job.out for job in jobs if job.plan.study):
        files[out / "index.html"] = _index(out, files).encode()
    return files


def _links(job: Job) -> dict[str, str]:
    links = {"← The study": "../index.html"} if job.plan.study else {}
    if job.exploratory:
        return links | {
            "Locked report": f"../{job.plan.name}/report.html",
            "result.json": "result.json",
        }
    return links | {"result.json": "result.json", "audit.csv": "audit.csv"}


def _index(out: Path, files: Mapping[Path, bytes]) -> str:
    """Of the plans just run, and of those that an earlier run left in the same folder."""
    from twowave.results.result import read_json
    from twowave.study import index

    paths = {name: out / name / "result.json" for name in chain.CHAIN}
    results = {
        name: json.loads(files[path]) if path in files else read_json(path)
        for name, path in paths.items()
        if path in files or path.exists()
    }
    page = out / "sensitivity" / "report.html"
    study = {name: result for name, result in results.items() if "study" in result}
    return index.render(study, sensitivity=page in files or page.exists())
