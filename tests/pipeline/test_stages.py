from pathlib import Path

import nbformat
import pytest

from radarlib.pipeline.imports import imported_names, source_files
from radarlib.pipeline.params import read_yaml
from radarlib.pipeline.ship import with_tables

ROOT = Path(__file__).parents[2]
STAGES = read_yaml(ROOT / "dvc.yaml")["stages"]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_depends_on_exactly_the_code_that_it_imports(stage):
    notebook, *deps = STAGES[stage]["deps"]
    cells = [cell for cell in nbformat.read(ROOT / notebook, 4).cells if cell.cell_type == "code"]
    imported = source_files(imported_names("\n".join(cell.source for cell in cells)))
    expected = {path.relative_to(ROOT).as_posix() for path in imported}
    assert {dep for dep in deps if dep.endswith(".py")} == expected
    (tagged,) = (cell for cell in cells if "parameters" in cell.metadata.get("tags", []))
    assert tagged.source == f'params = stage_params("{stage}")'
    assert not any(cell.outputs for cell in cells)


def test_imports_are_followed_to_any_depth():
    names = {path.name for path in source_files(["radarlib.tracking.scenes", "numpy"])}
    assert {"scenes.py", "tracker.py", "management.py", "ukf.py", "compiled.py"} <= names
    assert "sac.py" not in names


def test_shipping_replaces_a_marked_table_and_nothing_else(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/a.md").write_text("| new \\1 |\n")
    text = "before\n<!-- figures/a.md -->\nold\n<!-- end -->\nafter\n"
    assert with_tables(text, tmp_path) == text.replace("old\n", "\n| new \\1 |\n\n")
