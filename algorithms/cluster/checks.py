"""What can be wrong with a cluster, in words that give the remedy."""

import platform
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import import_module

import distributed
import numpy as np

from ..errors import InputError
from ..translation import tr
from .job import FINGERPRINT, OtherVersion, require_version


async def require_same_software(client: distributed.Client) -> None:
    """Functions travel as bytecode or by name, so both ends must mean the same by them."""
    versions = await client.scheduler.versions()
    members = await client.scheduler.broadcast(msg={"op": "versions"}, on_error="ignore")
    ours = _software(platform.python_version(), distributed.__version__, np.__version__)
    for name, found in {tr("The scheduler"): versions, **members}.items():
        theirs = _software(
            *(found["packages"][each] for each in ("python", "distributed", "numpy"))
        )
        if theirs != ours:
            raise InputError(
                tr(
                    "{name} runs {theirs}, and this machine runs {ours}. Install the same "
                    "versions on the scheduler and on every worker.",
                    name=name,
                    theirs=theirs,
                    ours=ours,
                )
            )
    # The import comes by itself, since Dask garbles the error for a function it cannot find.
    await _on_every_worker(client, import_module, require_version.__module__)
    await _on_every_worker(client, require_version, FINGERPRINT)


async def _on_every_worker(
    client: distributed.Client, function: Callable[[str], object], argument: str
) -> None:
    for answer in (await client.run(function, argument, on_error="return")).values():
        # A worker that has just gone is no reason to stop.
        if isinstance(answer, Exception) and not isinstance(answer, OSError):
            raise answer


def _software(python: str, dask: str, numpy: str | None) -> str:
    """The versions that must match. NumPy 1 cannot read the arrays that NumPy 2 sends."""
    python, numpy = ".".join(python.split(".")[:2]), str(numpy).split(".")[0]
    return f"Python {python}, distributed {dask}, NumPy {numpy}"


@contextmanager
def explained(address: str) -> Iterator[None]:
    """Turns the failures of a cluster into `InputError`s."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            tr(
                "A worker of the cluster at {address} lacks the package {name}. Install the Shelf "
                "Sea wheel on every worker, and restart them.",
                address=address,
                name=error.name,
            )
        ) from None
    except OtherVersion:
        raise InputError(
            tr(
                "A worker of the cluster at {address} has another version of Shelf Sea. Install "
                "the wheel of this one on every worker, and restart them.",
                address=address,
            )
        ) from None
    except distributed.KilledWorker:
        raise InputError(
            tr(
                "Several workers of the cluster at {address} died on the same piece of work, most "
                "likely for lack of memory. Give each more with --memory-limit, or fewer threads.",
                address=address,
            )
        ) from None
    except (OSError, CancelledError):
        raise InputError(
            tr(
                "The connection to the cluster at {address} was lost. Check that its scheduler is "
                "running, and run this again.",
                address=address,
            )
        ) from None
