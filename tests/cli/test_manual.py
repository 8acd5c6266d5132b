"""What the README and the manual tell a new user to do."""

import os
import re
import shlex
import subprocess

import pytest

from support.programs import BUILD, ROOT, overrides, plan, talkers_for

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_readme_s_commands_work(tiny, talkers, tmp_path):
    """They run as written, on smaller sweeps. `make` only checks its targets; test_install.py runs it."""
    small = {key: value for key, value in tiny.items() if key not in talkers} | {"masking": "null"}
    stand_ins = {
        "build/cocktail": f'[ "$1" != run ] || set -- "$@" {shlex.join(overrides(small))}\n'
        f'exec "{BUILD}/cocktail" "$@"',
        ".conda/bin/make": f'PATH=${{PATH##*{tmp_path}/.conda/bin:}} exec make -n -C "{ROOT}" "$@"',
        ".conda/bin/sbatch": 'SLURM_NTASKS=1 exec "$@"',
    }
    for name, script in stand_ins.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    links = dict(zip(("male", "female"), talkers.values(), strict=True))
    for name, target in (links | {name: ROOT / name for name in ("sweeps", "slurm", "Makefile")}).items():
        (tmp_path / name).symlink_to(target)
    variables = {
        "PATH": f"{tmp_path}/.conda/bin:{os.environ['PATH']}",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }
    commands = "".join(re.findall(r"^```sh\n(.*?)^```", PAGES[0].read_text(), re.MULTILINE | re.DOTALL))
    done = subprocess.run(
        ["bash", "-ec", commands], cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert len(list(tmp_path.glob("results*/report/index.html"))) == 2


@pytest.mark.parametrize("sweep", sorted(ROOT.glob("sweeps/*.yaml")), ids=lambda path: path.stem)
def test_each_shipped_sweep_is_in_order(sweep, talkers, corpus, voices_network):
    done = plan(sweep, talkers_for(sweep, talkers, corpus, voices_network), "--check")
    assert re.fullmatch(r"The sweep and its inputs are in order: \d+ tasks.\n", done.stdout), done.stderr


def output(*arguments, **how):
    return subprocess.run(arguments, capture_output=True, text=True, check=True, **how)


def test_each_command_s_help_has_an_example():
    overview = output(BUILD / "cocktail", "--help").stdout
    commands = re.findall(r"^  (\w+)  ", overview.partition("SUBCOMMANDS")[2], re.MULTILINE)
    assert {"run", "plan", "status", "separate"} <= set(commands)
    assert "Example:" in overview
    for command in commands:
        assert (
            f"cocktail {command} "
            in output(BUILD / "cocktail", command, "--help").stdout.split("Example:")[1]
        )
    assert "Example:\n  cocktail-report " in output("cocktail-report", "--help").stdout


def test_the_version_is_the_same_everywhere_and_names_the_libraries():
    report = output(BUILD / "cocktail", "--version").stdout
    assert re.search(r"LibTorch 2\.\d+.*MPI.*HDF5 \d.*fftw-3.*libsndfile-1.*soxr", report, re.DOTALL)
    version = re.match(r"cocktail ([\d.]+)", report)[1]
    for name in ("CHANGELOG.md", "CITATION.cff", "analysis/pyproject.toml", "recipe/recipe.yaml"):
        assert (
            re.search(r'^(?:## | *version\W+)([\d.]+)"?$', (ROOT / name).read_text(), re.MULTILINE)[1]
            == version
        )


def test_the_recipe_has_the_environment_s_libraries():
    listed = (ROOT / "environment.yml").read_text().partition("# Libraries")[2].partition("#")[0]
    recipe = (ROOT / "recipe/recipe.yaml").read_text()
    assert [name for name in re.findall(r"- ([\w-]+)", listed) if name not in recipe] == ["gtest"]


def test_libtorch_is_loaded_only_for_networks(tiny):
    def loaded(sweep, settings):
        arguments = [BUILD / "cocktail", "plan", ROOT / "sweeps" / sweep, "--check", *overrides(settings)]
        return output(*arguments, env=os.environ | {"LD_DEBUG": "files"}).stderr

    assert "libtorch" not in loaded("gdmm.yaml", {})
    assert "libtorch" in loaded("workstation.yaml", tiny)


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
