"""Executing one notebook in memory with papermill, and making sure that all of it ran."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from twowave.errors import Refusal
from twowave.plans import code
from twowave.running.kernels import Kernel

# The last cell of every run: the next notebook finds no name and no history in the kernel.
_RESET = "get_ipython().reset()"


class _Terminal:
    """Passes on a kernel's error stream, which holds its warnings and progress bars."""

    mid_line = False

    def write(self, text: str) -> None:
        sys.stderr.write(text)
        self.mid_line = not text.endswith(("\r", "\n"))

    def flush(self) -> None:
        sys.stderr.flush()


def execute(
    path: Path, parameters: Mapping[str, Any], kernel: Kernel, after_models: str = ""
) -> NotebookNode:
    """With `after_models`, that code takes the place of all that follows the last `run.use`."""
    try:
        notebook = nbformat.v4.upgrade(nbformat.read(path, as_version=4))
    except (ValueError, nbformat.ValidationError) as error:
        raise Refusal(f"{path} is not a notebook that can be read: {error}") from None
    if after_models:
        sources = [code.bare(c.source) if c.cell_type == "code" else "" for c in notebook.cells]
        uses = [place for place, source in enumerate(sources, 1) if "run.use(" in source]
        notebook.cells[max(uses, default=len(sources)) :] = [new_code_cell(after_models)]
    notebook.cells.append(new_code_cell(_RESET))
    terminal = _Terminal()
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
            stderr_file=terminal,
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
        kernel.hang_up()
        if terminal.mid_line:  # a killed kernel's bar must not run into the message
            terminal.write("\n")
    executed.cells.pop()
    for cell in executed.cells:
        if cell.cell_type != "code" or not cell.source.strip():
            continue
        if not cell.execution_count or any(out.output_type == "error" for out in cell.outputs):
            raise Refusal(f"{path} stopped before the end of its last cell.")
    return executed
