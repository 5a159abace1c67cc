"""Publish the pipeline's results: its trackers into the package, its tables into the README."""

import re
import shutil
import sys
from pathlib import Path

from radarlib.pipeline.profile import dvc

TRACKER_FILES = ("trackers/textbook", "trackers/tuned", "trackers/meta-rl", "learned/learned")
TABLE = re.compile(r"(<!-- (figures/[\w.]+\.md) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_tables(text: str, root: Path) -> str:
    """`text` with each marked table replaced by the file that its marker names."""

    def paste(match: re.Match[str]) -> str:
        return f"{match[1]}\n{(root / match[2]).read_text(encoding='utf-8')}\n{match[3]}"

    return TABLE.sub(paste, text)


def main() -> None:
    if dvc(Path(), "status", "--quiet").returncode:
        sys.exit("Some stages are stale: run `make paper` first.")
    for name in TRACKER_FILES:
        shutil.copy(f"data/{name}.npz", "radarlib/models")
    shutil.copy("weights/points.npz", "radarlib/models/clouds")
    readme = Path("README.md")
    text = with_tables(readme.read_text(encoding="utf-8"), Path())
    readme.write_text(text, encoding="utf-8", newline="\n")
    print("Updated radarlib/models and README.md.")


if __name__ == "__main__":
    main()
