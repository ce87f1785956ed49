"""Watches what the reader does: its calls, and the files that it leaves open."""

import psutil


def counted(monkeypatch, owner, name):
    """The arguments of each call."""
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or original(*given))
    return calls


def open_files_in(folder):
    return [file.path for file in psutil.Process().open_files() if str(folder) in file.path]
