"""Make archives from a mapping of names, and read them back. None is a folder."""

import io
import stat
import tarfile
import zipfile
from typing import NamedTuple

from tests.support import CORPUS

KINDS = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".zip")


class Link(NamedTuple):
    target: str
    is_hard: bool = False


def model_files(folder, case="3.0.0/model_cnn"):
    names = "inference.json", "inference.pdiparams"
    return {f"{folder}/{name}".removeprefix("/"): (CORPUS / case / name).read_bytes() for name in names}


def mode_of(name):
    """One that differs from member to member."""
    return 0o700 | len(name) % 64


def tar_of(files, compression="", format=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=f"w:{compression}", format=format) as archive:
        for name, data in files.items():
            header = tarfile.TarInfo(name)
            header.mode, header.mtime, header.uname = mode_of(name), 1_600_000_000, "serving"
            if isinstance(data, Link):
                header.type, header.linkname = tarfile.LNKTYPE if data.is_hard else tarfile.SYMTYPE, data.target
            elif data is None:
                header.type = tarfile.DIRTYPE
            else:
                header.size = len(data)
            archive.addfile(header, io.BytesIO(data) if isinstance(data, bytes) else None)
    return buffer.getvalue()


def zip_of(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            header = zipfile.ZipInfo(name + "/" * (data is None), (2020, 9, 13, 12, 26, 40))
            kind = stat.S_IFLNK if isinstance(data, Link) else stat.S_IFDIR if data is None else stat.S_IFREG
            header.external_attr = (kind | mode_of(name)) << 16
            header.compress_type = zipfile.ZIP_DEFLATED if len(name) % 3 else zipfile.ZIP_STORED
            archive.writestr(header, data.target if isinstance(data, Link) else data or b"")
    return buffer.getvalue()


def archive_of(files, kind):
    return zip_of(files) if kind == ".zip" else tar_of(files, {".tar": "", ".tar.xz": "xz"}.get(kind, "gz"))


def members_of(data):
    """Return `(name, content, mode)` for each, in their order."""
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return [_zipped(archive, header) for header in archive.infolist()]
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        return [(header.name, _tarred(archive, header), header.mode) for header in archive]


def _zipped(archive, header):
    mode, data = header.external_attr >> 16, archive.read(header)
    content = Link(data.decode()) if stat.S_ISLNK(mode) else None if header.is_dir() else data
    return header.filename.removesuffix("/"), content, stat.S_IMODE(mode)


def _tarred(archive, header):
    if header.issym() or header.islnk():
        return Link(header.linkname, header.islnk())
    return None if header.isdir() else archive.extractfile(header).read()
