"""Run one stage's notebook with papermill: `python -m radarlib.pipeline.stage STAGE`."""

import os
import sys
import tempfile
from pathlib import Path

import nbformat
import papermill
from traitlets.config import Config

from radarlib.base import InputError
from radarlib.pipeline.params import project_params, read_yaml, stage_params


def tidy(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop timings, random ids and stderr, so that an unchanged rerun gives the same file.

    The injected parameters go too: they fill screens, and dvc.lock records them.
    """
    notebook.cells = [
        c for c in notebook.cells if "injected-parameters" not in c.metadata.get("tags", [])
    ]
    notebook.metadata.pop("papermill", None)
    notebook.metadata.language_info = {"name": "python"}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


def execute(source: Path, target: Path, parameters: dict[str, object]) -> None:
    """Execute `source` in this Python environment, with this folder's radarlib."""
    os.environ["JUPYTER_PATH"] = str(Path(sys.prefix, "share", "jupyter"))
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["PYTHONPATH"] = str(Path.cwd())
    with tempfile.TemporaryDirectory() as sockets:
        local = {"transport": "ipc", "ip": f"{sockets}/kernel"} if os.name == "posix" else {}
        notebook = papermill.execute_notebook(
            source,
            None,
            parameters,
            kernel_name="python3",
            progress_bar=False,
            shutdown_kernel="immediate",  # a polite end is slow, and prints stray errors
            stderr_file=sys.stderr,
            config=Config(KernelManager=local),
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.from_dict(tidy(notebook)), target)


def main(stage: str) -> None:
    """Run a stage, whose notebook is its first dependency in dvc.yaml, or else any notebook."""
    try:
        if stage.endswith(".ipynb"):
            params, source = project_params(), Path(stage)
        else:
            params = stage_params(stage)
            source = Path(read_yaml(Path("dvc.yaml"))["stages"][stage]["deps"][0])
        execute(source, source.parent / "executed" / source.name, {"params": params})
    except InputError as error:
        sys.exit(str(error))
    except papermill.PapermillExecutionError as error:
        sys.exit(error.evalue if error.ename == InputError.__name__ else str(error))


if __name__ == "__main__":
    main(sys.argv[1])
