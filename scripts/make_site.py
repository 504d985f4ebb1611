"""Builds the manual as a site, and fails on a broken link: make_site.py FOLDER

The pages are written to be read in the repository too, so they link to source files. Each of those becomes a page.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LINK = re.compile(r"(?<=\]\()(?!\w+://)[^)#\s]+")
LANGUAGES = {".cpp": "cpp", ".hpp": "cpp", ".c": "c", ".h": "c", ".py": "python", ".sh": "sh", ".java": "java"}


def as_page(source: Path) -> str:
    text = "".join(f"{each.name}\n" for each in sorted(source.iterdir())) if source.is_dir() else source.read_text()
    if source.suffix != ".ipynb":
        return f"# {source.relative_to(ROOT)}\n\n````{LANGUAGES.get(source.suffix, 'text')}\n{text}````\n"
    cells = ((cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"])
    return "\n\n".join(f"```python\n{body}\n```" if kind == "code" else body for kind, body in cells)


def stage(page: Path, folder: Path) -> None:
    def put(source: Path, suffix: str, content: bytes) -> None:
        target = folder / f"{source.relative_to(ROOT)}{suffix}"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)

    def followed(link: re.Match[str]) -> str:
        target = (page.parent / link[0]).resolve()
        if target.suffix == ".md" or not target.exists():
            return link[0]
        suffix = "" if target.suffix == ".png" else ".md"
        put(target, suffix, as_page(target).encode() if suffix else target.read_bytes())
        return link[0] + suffix

    put(page, "", LINK.sub(followed, page.read_text()).encode())


def main(site: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")):
            stage(page, Path(folder, "pages"))
        shutil.copy(ROOT / "mkdocs.yml", folder)
        build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", str(site.resolve())]
        status = subprocess.run(build, cwd=folder, check=False).returncode
    if status == 0:
        print(f"The manual is in {site}. To read it: python3 -m http.server --bind 127.0.0.1 --directory {site}")
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
