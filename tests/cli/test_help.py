"""Help, its examples, the manual's examples, and completion."""

import re
import shlex
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest

DOCS = Path(__file__).parents[2] / "docs"
# Another test keeps this page the same as the declarations.
REFERENCE = (DOCS / "reference.md").read_text()
OPERATIONS = re.findall(r"^## `?([a-z-]+)`?$", REFERENCE, re.MULTILINE)
COMMANDS = [*OPERATIONS, "run", "info", "preview", "devices", "completion"]
MANUAL = DOCS / "command.md"
VOLUMES = "membranes.tif", "nuclei.tif", "tissue.tif"


def test_version(tamis):
    assert re.fullmatch(r"tamis \d+\.\d+\.\d+\n", tamis("--version").stdout)


def test_help_lists_every_command(tamis):
    overview = tamis("--help").stdout
    assert set(re.findall(r"^  ([a-z][a-z-]*)   ", overview, re.MULTILINE)) == set(COMMANDS)
    assert tamis(status=2).stderr == overview


@pytest.mark.parametrize("line", ["resize --help", "help resize", "bin a b --factor 2 then resize --size 3 -h"])
def test_help_is_about_the_last_operation_named(tamis, line):
    assert "--isotropic" in tamis(*line.split()).stdout


def run_examples(tamis, folder, examples):
    assert examples
    random = np.random.default_rng(3)
    for name, shape, dtype, options in [
        ("stack.tif", (8, 40, 48), np.uint16, ["--input-spacing", "z=1um,yx=0.25um"]),
        ("labels.tif", (8, 20, 24), np.uint8, []),
        *((name, (8, 40, 48), np.uint8, ["--input-spacing", "z=1um,yx=0.25um"]) for name in VOLUMES),
        ("psf.tif", (5, 5, 5), np.uint8, []),
        *((name, (40, 48), np.uint8, []) for name in ("dark.tif", "flat.tif", "mask.tif")),
        ("photo.png", (30, 40, 3), np.uint8, ["--axes", "yxc"]),
    ]:
        np.save(folder / "made.npy", random.integers(1, 255, shape, dtype))
        tamis("convert", "made.npy", name, *options)
    nibabel.save(nibabel.Nifti1Image(np.ones((24, 20, 8), np.int16), np.diag([-1, 1, 2, 1])), folder / "scan.nii.gz")
    np.save(folder / "field.npy", random.uniform(-1, 1, (3, 8, 40, 48)))
    (folder / "chain.txt").write_text("median --size 3\ngaussian --sigma 1\n")
    (folder / "shear.txt").write_text("1 0 0 0\n0.5 1 0 0\n0 0 1 0\n")
    (folder / "rigid.tfm").write_text(
        "#Insight Transform File V1.0\nTransform: TranslationTransform_double_3_3\nParameters: 1 0.5 0\n"
    )
    for example in examples:
        tamis(*shlex.split(example), *([] if example.startswith("completion") else ["--overwrite"]))


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_the_examples_in_help_run(tamis, tmp_path, command):
    section = tamis(*command.split(), "--help").stdout.split("Examples:")[1]
    run_examples(tamis, tmp_path, re.findall(r"^  tamis (.*)", section, re.MULTILINE))


def test_the_examples_in_the_manual_run(tamis, tmp_path):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL))
    run_examples(tamis, tmp_path, re.findall(r"^tamis (.*)", blocks, re.MULTILINE))


def test_the_manual_names_every_option(tamis):
    helps = "".join(tamis(command, "--help").stdout for command in COMMANDS)
    option = re.compile(r"--[a-z][a-z0-9-]*")
    assert set(option.findall(helps)) <= set(option.findall(MANUAL.read_text() + REFERENCE))


COMPLETIONS = {
    "gau": ["gaussian"],
    "--threads 2 pre": ["preview"],
    "gaussian a b --si": ["--sigma"],
    "gaussian a b --border m": ["mirror"],
    "gaussian a b --border z=wrap,x=s": ["symmetric"],
    "gaussian a b --device=c": ["cpu", "cuda"],
    "gaussian a b --sigma 2 th": ["then"],
    "gaussian a b --sigma 2 then pa": ["pad"],
    "gaussian a b --sigma 2 then resize --me": ["--method", "--memory"],
    "info --st": ["--stats"],
    "completion ": ["bash", "zsh"],
    "convolve a b --kernel ": [],
    "gaussian ": [],
}


@pytest.mark.parametrize("line", COMPLETIONS)
def test_bash_completes(tamis_path, line):
    script = """source <("$0" completion bash); COMP_LINE="tamis $1"; COMP_POINT=${#COMP_LINE}
                _tamis "$0"; echo "${COMPREPLY[@]}" """
    result = subprocess.run(["bash", "-c", script, tamis_path, line], capture_output=True, text=True, check=True)
    assert result.stdout.split() == COMPLETIONS[line]


def test_zsh_completes_at_its_prompt(tamis_path, tmp_path):
    (tmp_path / "micrograph.tif").touch()
    script = r"""
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell "path=($0:h \$path); autoload compinit; compinit -u -D; source <(tamis completion zsh)"
        zpty -w shell 'accept() { BUFFER="print -r -- got ${(q)BUFFER} \$((6*7))"; zle accept-line }'
        zpty -w shell 'zle -N accept; bindkey "^T" accept; print ready $((5*7))'
        zpty -r shell seen '*ready 35*'
        zpty -wn shell $'tamis gaus\tmicro\t--bor\tx=mir\t\C-t'
        zpty -r shell seen '* 42*'
        print -r -- $seen"""
    result = subprocess.run(
        ["zsh", "-f", "-c", script, tamis_path], cwd=tmp_path, capture_output=True, text=True, check=True, timeout=60
    )
    assert "got tamis gaussian micrograph.tif --border x=mirror" in result.stdout
