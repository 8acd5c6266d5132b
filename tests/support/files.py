"""Folders to compare, the stored sample of the first release, and a file system that misbehaves."""

import contextlib
import subprocess
from pathlib import Path

import pytest


def files_in(folder):
    """The bytes of each file below the folder."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return files


@pytest.fixture(scope="session")
def format1(test_data):
    """What commit 5d7bfdb made of a small sweep: out/ without its tasks, mixture.flac and sp1.wav."""
    folder = test_data.parent / "released/format1"
    if not folder.is_dir():
        pytest.skip(f"{folder} does not exist")
    return folder


@pytest.fixture(scope="session")
def fault(tmp_path_factory):
    """`with fault(NAME, value)` gives the programs started within it one of the faults of file_faults.c."""
    library = tmp_path_factory.mktemp("faults") / "file_faults.so"
    source = Path(__file__).with_name("file_faults.c")
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-std=gnu17", "-o", library, source, "-ldl", "-pthread"], check=True
    )

    @contextlib.contextmanager
    def plant(name, value=1):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LD_PRELOAD", str(library))
            patch.setenv(f"FAULT_{name}", str(value))
            yield

    return plant
