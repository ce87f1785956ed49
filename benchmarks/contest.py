"""One job done by Shelf Sea and by a peer, and the table of such jobs."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from .measuring import (
    Side,
    Timing,
    attempt,
    in_new_process,
    memory_text,
    print_header,
    print_row,
    seconds_text,
)


class Agreement(NamedTuple):
    holds: bool
    evidence: str


@dataclass(frozen=True)
class Contest:
    """`prepare` writes the inputs. `compare` takes our result and the peer's.

    `packages` and `programs` are what the peer needs. One that is not timed only checks our result.
    """

    name: str
    work: str
    prepare: Callable[[Path], object] | None
    ours: Side
    peer_name: str
    peer: Side
    compare: Callable[[Any, Any], Agreement]
    least_ratio: float = 0
    most_bytes: float = float("inf")
    packages: Sequence[str] = ()
    programs: Sequence[str] = ()

    @property
    def target(self) -> str:
        ratio = [f"{self.least_ratio:g}×"] if self.least_ratio else []
        memory = [f"under {self.most_bytes / 1e9:g} GB"] if self.most_bytes < float("inf") else []
        return ", ".join(ratio + memory)

    def missing(self) -> list[str]:
        packages = [name for name in self.packages if not _version(name)]
        return packages + [name for name in self.programs if not shutil.which(name)]


def run_contests(contests: Sequence[Contest], folder: Path) -> bool:
    """Print a Markdown table. True if every peer was there and agreed, and every target was met."""
    print_header("Name", "Work", "Shelf Sea", "Peer", "Its time", "Ratio", "Target", "Agreement")
    notes, passed = [], True
    for contest in contests:
        cells, own_notes, is_good = _hold_one(contest, folder)
        print_row([f"`{contest.name}`", contest.work, *cells])
        notes += [f"- `{contest.name}`: {note}" for note in own_notes]
        passed &= is_good
    packages = sorted({name for contest in contests for name in contest.packages if _version(name)})
    if packages:
        notes.append("- Versions: " + ", ".join(f"{n} {_version(n)}" for n in packages) + ".")
    print("", *notes, sep="\n")
    return passed


def _hold_one(contest: Contest, folder: Path) -> tuple[list[str], list[str], bool]:
    if contest.prepare:
        in_new_process(contest.prepare, folder)
    ours = attempt(contest.ours, folder)
    cells = [_cost(ours), contest.peer_name]
    if missing := contest.missing():
        absent = f"**not run: {', '.join(missing)} is not installed**"
        return [*cells, absent, "", contest.target, ""], ours.notes, False
    peer = attempt(contest.peer, folder)
    agreement = contest.compare(ours.result, peer.result)
    ratio = peer.seconds / ours.seconds
    is_met = ratio >= contest.least_ratio and ours.peak_bytes < contest.most_bytes
    cells += [
        _cost(peer) if ratio else "",
        f"**{ratio:.{2 if ratio < 1 else 1}f}×**" if ratio else "",
        contest.target and contest.target + (": met" if is_met else ": **missed**"),
        agreement.evidence if agreement.holds else f"**they differ**: {agreement.evidence}",
    ]
    return cells, ours.notes + peer.notes, is_met and agreement.holds


def _cost(trial: Timing) -> str:
    memory = f", {memory_text(trial.peak_bytes)}" if trial.peak_bytes else ""
    return seconds_text(trial.seconds) + memory


def _version(package: str) -> str:
    return next((found.version for found in metadata.distributions(name=package)), "")
