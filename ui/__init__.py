"""What users look at: the menu, dialogs, map tools and layer styles."""

from pathlib import Path

ICON_PATH = str(Path(__file__).with_name("icon.svg"))
