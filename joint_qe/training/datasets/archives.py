"""A data set's tar archive, read in memory: nothing is unpacked to disk."""

import io
import tarfile
import urllib.request
import zlib
from http.client import HTTPException
from lzma import LZMAError
from pathlib import Path, PurePosixPath

from joint_qe.errors import JointQeError


class Archive:
    """`place` is a file, or as text an address to download. `hint` says where to get it."""

    def __init__(self, place: Path | str, hint: str) -> None:
        self.name = str(place)
        try:
            if isinstance(place, Path):
                content = place.read_bytes()
            else:
                with urllib.request.urlopen(place, timeout=60) as response:
                    content = response.read()
            with tarfile.open(fileobj=io.BytesIO(content)) as archive:
                members = ((PurePosixPath(member.name), archive.extractfile(member)) for member in archive)
                self._files = {path: file.read() for path, file in members if file and path.name[0] != "."}
        except (OSError, HTTPException, EOFError, tarfile.TarError, zlib.error, LZMAError) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise JointQeError(f"{self.name}: cannot read it ({cause}); {hint}") from None

    def has(self, pattern: str) -> bool:
        return any(path.match(pattern) for path in self._files)

    def files(self, pattern: str) -> list[tuple[PurePosixPath, bytes]]:
        return sorted((path, content) for path, content in self._files.items() if path.match(pattern))

    def lines(self, pattern: str) -> list[str]:
        found = [content for path, content in self._files.items() if path.match(pattern)]
        if len(found) != 1:
            raise JointQeError(f"{self.name} has {len(found)} files like {pattern}, not one; get it again")
        try:
            return [line.removesuffix("\r") for line in found[0].decode().removesuffix("\n").split("\n")]
        except UnicodeError:
            raise JointQeError(f"{self.name}: its {pattern} is not UTF-8 text; get it again") from None
