"""Adds the start-up file for the fairseq import hook to wheels and editable installs.

Everything else is in pyproject.toml.
"""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

# Python reads .pth files by name, and this one has to follow an editable install's.
START_UP_FILE = "fairseq_plugins/zz_joint_qe.pth"


class BuildWithStartUpFile(build_py):
    def run(self) -> None:
        super().run()
        root = self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib
        self.mkpath(root)
        self.copy_file(START_UP_FILE, str(Path(root, Path(START_UP_FILE).name)))


setup(cmdclass={"build_py": BuildWithStartUpFile})
