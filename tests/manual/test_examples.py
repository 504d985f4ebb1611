"""The manual's code blocks run, and its pictures are what Tamis draws."""

import doctest
import re
import runpy
import shlex
import subprocess

import numpy as np
import pytest
from pages import BLOCK, PAGES, ROOT, blocks, rows
from PIL import Image

# By tests/cli/test_help.py, tests/python/test_docstrings.py and tests/install/test_install.py.
RUN_ELSEWHERE = {("docs/command.md", "sh"), ("docs/python.md", "python"), ("docs/c.md", "c")}
# By test_guides.py.
RUN_ELSEWHERE |= {("docs/guides/light-sheet.md", "sh"), ("docs/guides/ct.md", "sh"), ("docs/guides/ct.md", "python")}
# By test_tutorial.py.
RUN_ELSEWHERE |= {("docs/tutorial.md", "sh"), ("docs/tutorial.md", "python")}

NPP_VARIABLES = """
const tamis::Description plane{tamis::Shape("yx", {30, 40})};
std::vector<float> ones(plane.shape.count(), 1);
const tamis::ConstView in(ones.data(), plane);
const tamis::Array out(plane);
const tamis::Array kernel = tamis::copy(in.part({0, 0}, {3, 5}), tamis::Device::cpu());
"""


def pages_with(language):
    return [page for page in PAGES if blocks(page, language) and (page, language) not in RUN_ELSEWHERE]


def output(*words, **options):
    result = subprocess.run(words, capture_output=True, text=True, check=False, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def _beside_a_stack(tamis, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("stack.npy", np.random.default_rng(1).integers(0, 4096, (8, 40, 48), np.uint16))
    tamis("convert", "stack.npy", "stack.tif", "--input-spacing", "z=1um,yx=0.25um")
    np.save("psf.npy", np.pad([[[9.0]]], 1, constant_values=1).astype(np.float32))
    tamis("convert", "psf.npy", "psf.tif")


def test_every_block_is_of_a_kind_that_is_run():
    """A block without a language is a synopsis or a diagram."""
    found = {(page, kind) for page in PAGES for kind, _ in BLOCK.findall((ROOT / page).read_text())}
    assert {kind for _, kind in found - RUN_ELSEWHERE} <= {"", "sh", "python", "cpp", "cmake"}


@pytest.mark.usefixtures("_beside_a_stack")
@pytest.mark.parametrize("page", pages_with("sh"))
def test_shell(tamis, page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        match shlex.split(line, comments=True):
            case ["tamis", *words]:
                tamis(*words)
            case ["make", *words]:
                # These build and install, or run this very test, so they are only planned.
                output("make", "--dry-run", *words, cwd=ROOT)
            case words:
                # tests/python/test_packaging.py installs with pip.
                assert words in ([], ["pip", "install", "."]), "nothing runs this line"


@pytest.mark.usefixtures("_beside_a_stack")
@pytest.mark.parametrize("page", pages_with("python"))
def test_python(page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "python")), {}, page, None, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize("page", pages_with("cmake"))
def test_cmake_is_from_the_project_that_tests_the_installation(page):
    project = (ROOT / "tests/install/project/CMakeLists.txt").read_text()
    assert set("".join(blocks(page, "cmake")).splitlines()) <= set(project.splitlines())


def cpp_program():
    """One program for all the pages, since compiling is slow. A page's snippets are the body of one function."""
    texts = ["".join(blocks(page, "cpp")) for page in pages_with("cpp")]
    texts.append(NPP_VARIABLES + "".join(f"{ours};\n" for _, ours, _ in rows("docs/coming-from.md", "NPP")))
    include = re.compile(r"^#include .*\n", re.MULTILINE)
    headers = dict.fromkeys(include.findall("".join(texts)))
    bodies = [include.sub("", text).replace("int main() ", "") for text in texts]
    return "".join([*headers, "int main() {\n", *(f"{{\n{body}}}\n" for body in bodies), "}\n"])


@pytest.mark.usefixtures("_beside_a_stack")
def test_cpp(build_dir, tmp_path):
    source, program = tmp_path / "manual.cpp", tmp_path / "manual"
    source.write_text(cpp_program())
    # The command's own link line has the compiler and the libraries of the build under test.
    link = output("ninja", "-t", "commands", "-s", "bin/tamis", cwd=build_dir)
    compiler, *words = shlex.split(next(part for part in link.split("&&") if " -o " in part))
    flags = [word for word in words if word.startswith("-fsanitize")]
    libraries = words[words.index("-o") + 2 :]
    output(compiler, "-std=c++20", *flags, f"-I{ROOT}/include", source, "-o", program, *libraries, cwd=build_dir)
    output(program)
    assert (tmp_path / "half.nii.gz").exists()
    assert (tmp_path / "small.ome.zarr").exists()


def test_the_pictures_are_current(tmp_path):
    runpy.run_path(str(ROOT / "scripts/draw_pictures.py"))["main"](tmp_path)
    drawn = list(tmp_path.iterdir())
    assert drawn
    for path in drawn:
        kept = np.array(Image.open(ROOT / "docs/images" / path.name), int)
        np.testing.assert_allclose(np.array(Image.open(path), int), kept, atol=1, err_msg=path.name)


def test_the_gallery_is_current(tamis_path, tmp_path):
    runpy.run_path(str(ROOT / "scripts/draw_gallery.py"))["main"](tamis_path, tmp_path)
    kept = sorted((ROOT / "docs/images/gallery").iterdir())
    assert [path.name for path in kept] == sorted(path.name for path in tmp_path.glob("*.png"))
    for path in kept:
        drawn = np.array(Image.open(tmp_path / path.name), int)
        np.testing.assert_allclose(drawn, np.array(Image.open(path), int), atol=2, err_msg=path.name)
