"""Executing one notebook in memory with papermill, and making sure that all of it ran."""

import ast
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbformat import NotebookNode

from twowave.errors import Refusal, suggest
from twowave.running.kernels import Kernel

# The last cell of every run: the next notebook finds no name and no history in the kernel.
_RESET = "get_ipython().reset()"


class _Progress:
    """Passes a kernel's progress bars on to the terminal."""

    def __init__(self) -> None:
        self.mid_line = False

    def write(self, text: str) -> None:
        sys.stderr.write(text)
        self.mid_line = not text.endswith(("\r", "\n"))

    def flush(self) -> None:
        sys.stderr.flush()

    def end_line(self) -> None:
        """A killed kernel leaves its bar unfinished, and the message needs a line of its own."""
        if self.mid_line:
            self.write("\n")


def execute(path: Path, parameters: Mapping[str, Any], kernel: Kernel) -> NotebookNode:
    try:
        notebook = nbformat.v4.upgrade(nbformat.read(path, as_version=4))
    except (ValueError, nbformat.ValidationError) as error:
        raise Refusal(f"{path} is not a notebook that can be read: {error}") from None
    declared = _declared(notebook, path)
    for name in parameters:
        if name not in declared:
            raise Refusal(f"{path} has no parameter {name!r}.{suggest(name, declared)}")
    notebook.cells.append(nbformat.v4.new_code_cell(_RESET))
    progress = _Progress()
    try:
        executed = papermill.execute_notebook(
            notebook,
            None,
            dict(parameters),
            kernel_name="python3",
            language="python",
            km=kernel,
            progress_bar=False,
            request_save_on_cell_execute=False,
            stderr_file=progress,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == Refusal.__name__:
            raise Refusal(error.evalue) from None
        cause = f"{error.ename}: {error.evalue}"
        raise Refusal(f"{path} failed in code cell {error.exec_count}: {cause}") from None
    except RuntimeError as error:  # how nbclient reports a kernel that died or never answered
        last_words = kernel.log_file.read_text(errors="replace").strip().splitlines()[-1:]
        raise Refusal(" ".join([f"{path}: the kernel died ({error}).", *last_words])) from None
    finally:
        progress.end_line()
    executed.cells.pop()
    for cell in executed.cells:
        failed = any(output.output_type == "error" for output in cell.get("outputs", []))
        if (
            cell.cell_type == "code"
            and cell.source.strip()
            and (failed or not cell.execution_count)
        ):
            raise Refusal(f"{path} stopped before the end of its last cell.")
    return executed


def _declared(notebook: NotebookNode, path: Path) -> list[str]:
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            nodes = ast.walk(ast.parse(cell.source))
            return [node.id for node in nodes if isinstance(node, ast.Name)]
    raise Refusal(f"{path} has no cell with the tag `parameters`.")
