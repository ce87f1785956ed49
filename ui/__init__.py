"""What users look at: layer styles and reports."""

from pathlib import Path

ICON_PATH = str(Path(__file__).with_name("icon.svg"))
