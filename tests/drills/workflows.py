"""Checks the manual's GitHub workflows with actionlint, which is fetched from conda-forge.

uv run python -m tests.drills.workflows
"""

import asyncio
import os
import re
import subprocess
import tempfile
from pathlib import Path

import rattler

DOCS = Path(__file__).parents[2] / "docs"


async def install(prefix):
    records = await rattler.solve(
        ["conda-forge"],
        ["actionlint", "shellcheck"],
        gateway=rattler.Gateway(cache_dir=prefix.parent / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=prefix.parent / "packages", show_progress=False
    )


def main():
    workflows = [
        (page.name, block)
        for page in sorted(DOCS.glob("*.md"))
        for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.M | re.S)
        if "runs-on:" in block
    ]
    assert workflows, "The manual has no workflow."
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(install(Path(folder, "tools")))
        path = f"{folder}/tools/bin:{os.environ['PATH']}"
        for name, block in workflows:
            command = ["actionlint", "-stdin-filename", name, "-"]
            subprocess.run(command, input=block, text=True, env={"PATH": path}, check=True)
            print(f"The workflow in {name} passes actionlint.")


if __name__ == "__main__":
    main()
