"""Keeps Inductor from loading a damaged file out of its cache.

Inductor trusts any file that exists, such as the empty library of an interrupted link. Here each
file that the compiler finishes gets a checksum, and one that does not match it is built again.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import zlib
from pathlib import Path
from typing import IO, Any, Iterator

from . import compat, environment

_BUILT = (".so", ".o", ".gch")
_CHUNK_BYTES = 1 << 20


class _Folders:
    shared = ""
    private = ""  # in a worker that takes no kernel from the shared folder


def _checksum(path: Path) -> str:
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            total = zlib.crc32(chunk, total)
    return f"{path.stat().st_size} {total}"


@contextlib.contextmanager
def _checksum_file(path: Path) -> Iterator[IO[str]]:
    """Locked, so that a file which another worker is building is not taken for a damaged one."""
    # The name keeps its ending, by which the cache is pruned.
    with path.with_name(f"sum-{path.name}").open("a+", errors="replace") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        yield file


def _record(sums: IO[str], path: Path) -> None:
    sums.truncate(0)
    sums.write(_checksum(path))


def _heal(codecache: Any, key: str, source: Path, content: str | bytes) -> None:
    expected = content.encode() if isinstance(content, str) else content
    if source.read_bytes().strip() != expected.strip():
        codecache.write_atomic(str(source), content)
    for path in source.parent.glob(f"{key}.*"):
        if path.suffix in _BUILT:
            with _checksum_file(path) as sums, contextlib.suppress(FileNotFoundError):
                if sums.read() != _checksum(path):
                    path.unlink()


def _share(path: Path) -> None:
    """A checksum cannot tell that the compiler itself was wrong, so the newer file wins."""
    twin = Path(_Folders.shared, path.relative_to(_Folders.private))
    twin.parent.mkdir(exist_ok=True)
    with _checksum_file(twin) as sums:
        os.replace(shutil.copy(path, f"{path}.copy"), twin)
        _record(sums, twin)


def install(shared: str) -> None:
    _Folders.shared = shared
    found = compat.cache_writers()
    if not found or found[0].write.__name__ == "checked_write":
        return
    codecache, builder = found
    write, build = codecache.write, builder.build

    def checked_write(content: str | bytes, *args: Any, **kwargs: Any) -> Any:
        key, path = write(content, *args, **kwargs)
        _heal(codecache, key, Path(path), content)
        return key, path

    def recorded_build(self: Any) -> Any:
        path = Path(self.get_target_file_path())
        path.parent.mkdir(parents=True, exist_ok=True)
        with _checksum_file(path) as sums:
            try:
                result = build(self)
            except Exception as error:
                if trouble := environment.explain_failed_build(error):
                    raise OSError(trouble) from None
                raise
            _record(sums, path)
        if _Folders.private and Path(_Folders.private) in path.parents:
            _share(path)
        return result

    codecache.write, builder.build = checked_write, recorded_build


def distrust(private: str) -> None:
    """From here on, this process builds its own kernels. Precompiled headers stay shared."""
    _Folders.private = private
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = _Folders.private
    os.environ["TRITON_CACHE_DIR"] = os.path.join(_Folders.private, "triton")
