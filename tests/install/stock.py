"""QGIS as people get it, from conda-forge or from Debian, with a clean profile."""

import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from shelfsea.tools.profile import make_profile

# Beside the project's environment, which is in SHELFSEA_HOME.
CACHE = Path(sys.prefix).parent / "installs"


def outside(*command, cwd, succeeds=True, **variables):
    """Run a command with nothing of the project's environment. Questions are answered with yes."""
    prefix = sys.prefix
    environment = {
        name: value
        for name, value in os.environ.items()
        if prefix not in value and not name.startswith(("QGIS", "PYTHON", "QT_", "CONDA_PREFIX"))
    }
    path = [entry for entry in os.environ["PATH"].split(os.pathsep) if prefix not in entry]
    environment |= {"PATH": os.pathsep.join(path), "PYTHONNOUSERSITE": "1", **variables}
    done = subprocess.run(
        command, cwd=cwd, env=environment, input="y\n", capture_output=True, text=True
    )
    if done.returncode and (expired := re.search(r"Release file .* is expired", done.stderr)):
        pytest.skip(f"apt refuses the mirror: {expired[0]}")
    assert (done.returncode == 0) == succeeds, (done.stdout + done.stderr)[-20_000:]
    return done.stdout + done.stderr


def packages_in(folder):
    return {d.name.lower(): d.version for d in metadata.distributions(path=[str(folder)])}


class StockQgis:
    def __init__(self, home):
        self.home, self.profile = home, make_profile(home)

    def run(self, *command, **variables):
        variables |= {"QGIS_CUSTOM_CONFIG_PATH": str(self.home)}
        command = ("env", "PROJ_NETWORK=OFF", *command)
        return outside(*self.entrance(), *command, cwd=self.home, **variables)

    def on_screen(self, *command, **variables):
        screen = ("xvfb-run", "-a", "-s", "-screen 0 1400x1000x24", "timeout", "3000")
        return self.run(*screen, *command, **variables)

    def process(self, algorithm, *arguments, **variables):
        command = ("qgis_process", "run", f"shelfsea:{algorithm}", "--", *arguments)
        return self.run(*command, QT_QPA_PLATFORM="offscreen", **variables)


class CondaQgis(StockQgis):
    def __init__(self, home, version):
        super().__init__(home)
        self.prefix = home / "qgis"
        self.tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))))
        packages = ("python=3.11", f"qgis={version}", "sqlite>=3.50", "pip")
        create = ("create", "--yes", "--prefix", self.prefix, "--channel", "conda-forge")
        outside(self.tool, *create, *packages, cwd=home)

    def entrance(self):
        return (self.tool, "run", "-p", self.prefix)

    def own_packages(self):
        return packages_in(self.prefix / "lib" / "python3.11" / "site-packages")


class DebianQgis(StockQgis):
    """The system is built once. Each use writes to an overlay, and leaves the system as it was."""

    # The mounts end with the command. The folder `home` has the same path inside.
    ENTER = """
        system=$1 home=$2 root=$2/root; shift 2
        mkdir -p "$root" "$home/changes" "$home/work"
        mount -t overlay -o "lowerdir=$system,upperdir=$home/changes,workdir=$home/work" - "$root"
        mkdir -p "$root$home"
        mount --bind "$home" "$root$home"
        mount --rbind /dev "$root/dev"
        mount -t proc proc "$root/proc"
        for file in /etc/resolv.conf /etc/hosts /etc/ssl/certs/ca-certificates.crt; do
            cp "$file" "$root$file"
        done
        exec chroot "$root" env --chdir="$home" PATH=/usr/sbin:/usr/bin "$@"
    """

    def __init__(self, home, suite):
        if os.geteuid() or not shutil.which("debootstrap"):
            pytest.skip("Debian's QGIS needs root and debootstrap")
        super().__init__(home)
        self.system = CACHE / f"debian-{suite}"
        if not (self.system / ".complete").exists():
            self.build(suite)
        self.run("apt-get", "update")

    def build(self, suite):
        shutil.rmtree(self.system, ignore_errors=True)
        self.system.mkdir(parents=True)
        # With the script for sid, which serves for every suite, an older debootstrap will do.
        outside("debootstrap", "--variant=minbase", suite, self.system, "", "sid", cwd=CACHE)
        packages = ("qgis", "python3-qgis", "xvfb", "xauth", "sudo", "ca-certificates")
        for action in (["update"], ["install", "--yes", *packages]):
            command = ("chroot", self.system, "apt-get", *action)
            outside(*command, cwd=CACHE, DEBIAN_FRONTEND="noninteractive")
        (self.system / ".complete").touch()

    def entrance(self):
        return ("unshare", "--mount", "sh", "-ec", self.ENTER, "-", self.system, self.home)
