"""The command `cocktail-report`."""

import argparse
import gc
import sys
from collections.abc import Sequence
from pathlib import Path

from .report import write_report
from .results import InputError, read_results


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="cocktail-report",
        description="Makes figures, tables and one HTML page from a sweep's results.",
        epilog="Example:\n  cocktail-report results/results.h5 --out results/report",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("results", type=Path, metavar="RESULTS.h5", help="the file that `cocktail run` wrote")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write into")
    parser.add_argument(
        "--variant", metavar="NAME", help="the network to show in detail (default: n6k3m3, or else the first)"
    )
    parser.add_argument("--pair", metavar="A+B", help="the pair of talkers to show (default: the first)")
    parser.add_argument(
        "--at",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="the value of a swept setting to show; repeat it for several (default: the best on validation "
        "clips, or else the first)",
    )
    options = parser.parse_args(arguments)
    # By default, a seventh of the time goes on searching for garbage.
    gc.set_threshold(100_000)
    try:
        results = read_results(options.results)
        print(write_report(results, options.out, options.variant, options.pair, options.at))
    except (InputError, OSError) as error:
        print(f"cocktail-report: {error}", file=sys.stderr)
        return 2
    return 0
