"""Puts a finished report in its folder, in place of an earlier report and of nothing else."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from .results import InputError

PAGE = "index.html"


def _earlier_files(folder: Path) -> set[str]:
    """The report that the folder holds: its page, and the figures and tables that this links to."""
    page = (folder / PAGE).read_bytes() if (folder / PAGE).is_file() else b""
    links = re.findall(rb'href="((?:figures|tables)/[\w-]+\.(?:pdf|png|csv))"', page)
    files = {PAGE, *(link.decode() for link in links)}
    if b'<meta name="generator" content="cocktail-report">' in page:
        return files
    if b"<title>Cocktail report</title>" in page and b'<section id="provenance">' in page:
        # The first release left earlier reports' files beside its own, so its page may not link to them all.
        return files | set((Path(__file__).parent / "templates/first_release_files.txt").read_text().split())
    return set()


def check_room(folder: Path, names: Iterable[str]) -> None:
    """Refuses a folder in which one of these paths is taken by anything but an earlier report."""
    ours = _earlier_files(folder)
    for name in names:
        path = folder / name
        if os.path.lexists(path) and not (name in ours and path.is_file()):
            raise InputError(
                f"'{path}' is in the way, and no report's page shows that cocktail-report wrote it; "
                "move it, or give another --out"
            )


def put_in_place(draft: Path, folder: Path) -> None:
    """Moves the report in `draft` to the folder.

    The old files go, then the page is replaced, and then the new files come. So wherever this is interrupted,
    the folder has only files of the page that it holds.
    """
    names = [PAGE, *(str(path.relative_to(draft)) for path in draft.glob("*/*"))]
    check_room(folder, names)
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
    for name in _earlier_files(folder) - {PAGE}:
        if (folder / name).is_file():
            (folder / name).unlink()
    for name in names:
        shutil.move(draft / name, folder / name)
