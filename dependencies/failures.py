"""Why an installation stopped, in a form that passes from the installer's process to the window."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum, auto

_PREFIX = "Nothing was installed: "


class Cause(StrEnum):
    SYSTEM_FIRST = auto()
    NO_INDEX = auto()
    NO_BUILD = auto()
    CONFLICT = auto()
    DOWNLOAD = auto()
    TRIAL = auto()
    CRASH = auto()
    FOLDER = auto()
    UNKNOWN = auto()


@dataclass
class Failure(Exception):
    """`package` needs `needs`, such as numpy<2.3, but QGIS `has` another, such as numpy 2.4.1."""

    cause: Cause
    package: str = ""
    needs: str = ""
    has: str = ""

    def as_line(self) -> str:
        return _PREFIX + json.dumps({name: value for name, value in asdict(self).items() if value})

    @classmethod
    def from_line(cls, line: str) -> "Failure | None":
        if not line.startswith(_PREFIX):
            return None
        fields = json.loads(line.removeprefix(_PREFIX))
        return cls(**fields | {"cause": Cause(fields["cause"])})
