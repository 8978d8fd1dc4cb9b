"""Writing so that a failure leaves what was there before."""

import io
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from joint_qe.errors import JointQeError, inert
from joint_qe.files.compression import Compression, compression_of
from joint_qe.files.inputs import STDIN

STDOUT = ("-", "/dev/stdout", "/dev/fd/1")

_AS_READ = "surrogateescape"
"""A row that was skipped for bytes that are no text is copied with those bytes."""


def check_outputs(outputs: Iterable[str | Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Refuse an output that is read-only, or that would spoil an input or another output.

    Standard output always counts, since the shell may have pointed it at an input.
    """
    taken = {_identity(path, sys.stdin): "an input" for path in inputs if path}
    taken.pop(None, None)
    if _identity("-", sys.stdout) in taken:
        raise JointQeError("standard output goes to a file that is an input too; send it to another file")
    names = [str(output) for output in outputs if output]
    for name in dict.fromkeys("-" for name in names if name in STDOUT):
        taken[_identity(name, sys.stdout)] = "another output"
    for name in names:
        if name not in STDOUT and (identity := _identity(name, sys.stdout)):
            if identity in taken:
                raise JointQeError(f"{name} is {taken[identity]} too, and would be lost; choose another output")
            _refuse_read_only(Path(name))
            taken[identity] = "another output"


def _identity(path: str | Path, standard: TextIO) -> Hashable:
    """It is equal for all the names of one file. A device or a pipe has none, as it holds nothing to lose."""
    try:
        status = os.fstat(standard.fileno()) if str(path) == STDIN else os.stat(path)
    except (OSError, ValueError, AttributeError):  # a standard stream may be closed, or no file
        return None if str(path) == STDIN else os.path.realpath(path)
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)  # some drives number no file


def _refuse_read_only(path: Path) -> None:
    """A rename would replace it all the same. Root may write anything, so the mode counts too."""
    if os.path.isfile(path) and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise JointQeError(f"{path} is read-only; make it writable, or choose another output")


def _unwritable(path: Path, error: OSError) -> JointQeError:
    return JointQeError(f"{path}: cannot write there ({error.strerror}); choose another output")


@contextmanager
def _writable(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise _unwritable(path, error) from None


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    """A private folder on the same file system as `path`, so that a rename out of it is atomic."""
    with _writable(path):
        scratch = tempfile.TemporaryDirectory(prefix=f".{path.name[:100]}.", dir=path.parent)
    with scratch:
        yield Path(scratch.name)


class _NamedFile(io.FileIO):
    """Its errors name the output, which those of a full disk do not."""

    path: Path

    def write(self, content: object, /) -> int:
        try:
            return super().write(content)  # type: ignore[arg-type]
        except OSError as error:
            raise (error if isinstance(error, BrokenPipeError) else _unwritable(self.path, error)) from None


class _Terminal(io.TextIOBase):
    """A control character in a user's text must not drive the terminal."""

    def write(self, text: str) -> int:
        return sys.stdout.write(inert(text.replace("\r\n", "\n"), keep="\t\n"))


@contextmanager
def _opened(path: Path, is_staged: bool) -> Iterator[io.TextIOWrapper]:
    with _writable(path):
        if is_staged:  # a file with no name leaves nothing behind if the run is killed
            with tempfile.TemporaryFile(dir=path.parent) as nameless:
                raw = _NamedFile(os.dup(nameless.fileno()), "r+")
        else:
            raw = _NamedFile(path, "w")
    raw.path = path
    buffer = (io.BufferedRandom if is_staged else io.BufferedWriter)(raw)
    stream = io.TextIOWrapper(buffer, "utf-8", _AS_READ, newline="")
    try:
        yield stream
    finally:
        with suppress(JointQeError, OSError):  # it was flushed, unless another error is on its way
            stream.close()


@contextmanager
def writing_files(paths: Sequence[str | Path | None]) -> Iterator[list[TextIO]]:
    """UTF-8 text to files that are all replaced whole, or none is. None and `-` are standard output."""
    streams: list[TextIO] = []
    staged: dict[Path, tuple[io.TextIOWrapper, Compression | None]] = {}
    with ExitStack() as stack:
        for path in paths:
            if path is None or str(path) in STDOUT:
                if isinstance(sys.stdout, io.TextIOWrapper):
                    sys.stdout.reconfigure(encoding="utf-8", errors=_AS_READ)
                streams.append(cast(TextIO, _Terminal()) if sys.stdout.isatty() else sys.stdout)
            elif Path(path).is_dir():
                raise JointQeError(f"{path} is a folder; name a file to write")
            elif Path(path).exists() and not Path(path).is_file():  # a device or a pipe must not be replaced
                streams.append(stack.enter_context(_opened(Path(path), is_staged=False)))
            else:
                _refuse_read_only(Path(path))
                streams.append(stream := stack.enter_context(_opened(Path(path).resolve(), is_staged=True)))
                staged[Path(path).resolve()] = stream, compression_of(path)
        try:
            yield streams
            for output in [*streams, sys.stdout]:
                output.flush()
        except BrokenPipeError:
            if not staged:
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again at exit
            names = " and ".join(path.name for path in staged)
            raise JointQeError(f"a pipe closed early, so {names} was not written; run it without the pipe") from None
        _replace_all({target: _finished(stack, target, *content) for target, content in staged.items()})


@contextmanager
def writing_file(path: str | Path | None) -> Iterator[TextIO]:
    with writing_files([path]) as (stream,):
        yield stream


def _finished(stack: ExitStack, target: Path, content: io.TextIOWrapper, compression: Compression | None) -> Path:
    new = stack.enter_context(_scratch_beside(target)) / "new"
    content.seek(0)
    with _writable(target), open(new, "wb") as copy:
        with compression.writer(copy) if compression else copy as sink:
            shutil.copyfileobj(cast(BinaryIO, content.buffer), cast(BinaryIO, sink))
        if target.exists():
            shutil.copymode(target, new)
    return new


def _replace_all(files: dict[Path, Path]) -> None:
    """Each earlier file is kept aside until the last new one is in place."""
    with ExitStack() as undoing:
        for count, (target, new) in enumerate(files.items(), 1):
            with _writable(target):
                if had_one := count < len(files) and target.exists():
                    os.replace(target, old := new.with_name("old"))
                    undoing.callback(os.replace, old, target)
                os.replace(new, target)
                if not had_one:
                    undoing.callback(target.unlink)
        undoing.pop_all()


@contextmanager
def writing_folder(path: Path, marker: str, own: Collection[str] = ()) -> Iterator[Path]:
    """A folder that appears whole or not at all.

    An earlier folder of the same kind, which `marker` shows, is replaced. Any other files in it are kept,
    apart from those named in `own`, which belong with the earlier marker.
    """
    target = path.resolve()
    if target.is_file() or (target.is_dir() and any(target.iterdir()) and not (target / marker).is_file()):
        raise JointQeError(f"{path} exists and holds something else; choose a new or empty folder")
    with _scratch_beside(target) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        mode = new.stat().st_mode
        yield new
        new.chmod(mode)  # a copy from a temporary folder makes it private
        if target.exists():
            target.rename(old)
        new.rename(target)
        for entry in old.glob("*"):
            if entry.name not in own and not (target / entry.name).exists():
                entry.rename(target / entry.name)
