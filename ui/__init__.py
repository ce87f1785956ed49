"""What users look at: the menu, dialogs, map tools, layer styles and reports."""

from pathlib import Path

ICON_PATH = str(Path(__file__).with_name("icon.svg"))
