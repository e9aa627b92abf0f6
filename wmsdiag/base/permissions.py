"""Decides who may read a file or a folder: by its mode, or on Windows, where modes do little, by its access list."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _advapi = ctypes.WinDLL("advapi32", use_last_error=True)
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)

    _THIS_PROCESS = wintypes.HANDLE(-4)
    _TOKEN_USER = 1
    _SDDL_REVISION = 1
    _ACCESS_LIST = 0x4
    _NOT_INHERITED = 0x80000000
    # What a file system without access lists answers, such as that of a memory stick.
    _UNSUPPORTED = (1, 50)

    def make_private(path: Path) -> None:
        """Leaves access to this user and the system only."""
        _restrict(path)
        if not path.is_dir():
            return
        # Windows lets anyone pass through a folder that they cannot list, so what it already holds is restricted too.
        for each in path.rglob("*"):
            with suppress(FileNotFoundError, PermissionError):
                _restrict(each)

    def _restrict(path: Path) -> None:
        passed_on = "OICI" if path.is_dir() else ""
        text = f"D:P(A;{passed_on};FA;;;{_this_user()})(A;{passed_on};FA;;;SY)"
        descriptor = wintypes.LPVOID()
        parse = _advapi.ConvertStringSecurityDescriptorToSecurityDescriptorW
        _check(parse(text, _SDDL_REVISION, ctypes.byref(descriptor), None))
        try:
            _check(_advapi.SetFileSecurityW(str(path), wintypes.DWORD(_ACCESS_LIST | _NOT_INHERITED), descriptor))
        except OSError as error:
            if error.winerror not in _UNSUPPORTED:
                raise
        finally:
            _kernel.LocalFree(descriptor)

    def copy(source: Path, target: Path) -> None:
        """Gives `target` the access list of `source`, where the file system has such lists and lets us set them."""
        # An access list is at most 64 KB long.
        descriptor = ctypes.create_string_buffer(0x11000)
        size = wintypes.DWORD()
        if _advapi.GetFileSecurityW(str(source), _ACCESS_LIST, descriptor, len(descriptor), ctypes.byref(size)):
            _advapi.SetFileSecurityW(str(target), _ACCESS_LIST, descriptor)

    def _this_user() -> str:
        """The user's security identifier. The file's owner would not do: in an elevated process it is a group."""
        user = ctypes.create_string_buffer(256)
        size = wintypes.DWORD()
        _check(_advapi.GetTokenInformation(_THIS_PROCESS, _TOKEN_USER, user, len(user), ctypes.byref(size)))
        text = wintypes.LPWSTR()
        _check(_advapi.ConvertSidToStringSidW(wintypes.LPVOID.from_buffer(user), ctypes.byref(text)))
        try:
            return str(text.value)
        finally:
            _kernel.LocalFree(text)

    def _check(succeeded: int) -> None:
        if not succeeded:
            raise ctypes.WinError(ctypes.get_last_error())

else:

    def make_private(path: Path) -> None:
        """Takes all access away from the group and from others."""
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & (stat.S_IRWXG | stat.S_IRWXO):
            path.chmod(mode & stat.S_IRWXU)

    def copy(source: Path, target: Path) -> None:
        """Gives `target` the group and the mode of `source`, where the file system lets us set them."""
        status = source.stat()
        with suppress(OSError):
            os.chown(target, -1, status.st_gid)
        with suppress(OSError):
            target.chmod(stat.S_IMODE(status.st_mode))
