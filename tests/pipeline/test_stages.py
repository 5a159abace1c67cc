import ast
from pathlib import Path

import grimp
import nbformat
import pytest

from radarlib.pipeline.params import read_yaml
from radarlib.pipeline.ship import with_tables

ROOT = Path(__file__).parents[2]
STAGES = read_yaml(ROOT / "dvc.yaml")["stages"]


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("radarlib", cache_dir=None)


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_depends_on_exactly_the_subpackages_that_it_imports(graph, stage):
    notebook, *deps = STAGES[stage]["deps"]
    cells = [cell for cell in nbformat.read(ROOT / notebook, 4).cells if cell.cell_type == "code"]
    tree = ast.parse("\n".join(cell.source for cell in cells))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    names = {f"{node.module}.{alias.name}" for node in imports for alias in node.names}
    direct = (names | {node.module for node in imports}) & graph.modules
    used = direct.union(*map(graph.find_upstream_modules, direct))
    declared = {Path(dep).stem for dep in deps if dep.startswith("radarlib/")}
    assert declared == {module.split(".")[1] for module in used}
    (tagged,) = (cell for cell in cells if "parameters" in cell.metadata.get("tags", []))
    assert tagged.source == f'params = stage_params("{stage}")'
    assert not any(cell.outputs for cell in cells)


def test_the_radar_summary_needs_neither_the_detector_nor_driving():
    makers = {
        out if isinstance(out, str) else next(iter(out)): name
        for name, stage in STAGES.items()
        for out in stage["outs"]
    }

    def needs(name):
        return {name}.union(*(needs(makers[dep]) for dep in STAGES[name]["deps"] if dep in makers))

    radar = {"dataset", "baselines", "agents", "comparison", "ood", "real_counting", "reasons"}
    assert needs("radar_summary") == radar | {"radar_summary"}


def test_shipping_replaces_a_marked_table_and_nothing_else(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/a.md").write_text("| new \\1 |\n")
    text = "before\n<!-- figures/a.md -->\nold\n<!-- end -->\nafter\n"
    assert with_tables(text, tmp_path) == text.replace("old\n", "\n| new \\1 |\n\n")
