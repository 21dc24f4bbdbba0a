"""Reads a file's status on Windows, where Python's ctime is the time of creation and not of the last change."""

import os
import sys
from pathlib import Path

assert sys.platform == "win32"

import _winapi  # noqa: E402
import ctypes  # noqa: E402

# These are constants of the Windows API.
_FILE_READ_ATTRIBUTES = 0x80
_FILE_SHARE_ALL = 0x7  # read, write and delete
_FILE_FLAG_BACKUP_SEMANTICS = 0x02000000  # allows a folder to be opened
_FILE_BASIC_INFO = 0
_CHANGE_TIME_INDEX = 3  # among the five 64-bit fields of the basic information

# Windows counts time in ticks since 1601.
_TICK_NS = 100
_TICKS_BEFORE_1970 = 116_444_736_000_000_000

_get_information = ctypes.WinDLL("kernel32").GetFileInformationByHandleEx
_get_information.argtypes = (ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p, ctypes.c_ulong)


def stat_with_change_time(path: str | bytes | Path, *, dir_fd: int | None = None) -> os.stat_result:
    """Return the result of `os.stat`, with the time of the last change as its ctime.

    If the file system stores no such time, as on FAT, the mtime is used instead.
    """
    status = os.stat(path, dir_fd=dir_fd)
    change_ticks = _read_change_ticks(os.fsdecode(path))
    ctime_ns = (change_ticks - _TICKS_BEFORE_1970) * _TICK_NS if change_ticks else status.st_mtime_ns
    return os.stat_result(status, {"st_mtime_ns": status.st_mtime_ns, "st_ctime_ns": ctime_ns})


def _read_change_ticks(path: str) -> int:
    """Return the time of a file's last change in Windows ticks, or 0 if that is not known."""
    basic_info = (ctypes.c_int64 * 5)()
    handle = _winapi.CreateFile(
        path, _FILE_READ_ATTRIBUTES, _FILE_SHARE_ALL, 0, _winapi.OPEN_EXISTING, _FILE_FLAG_BACKUP_SEMANTICS, 0
    )
    try:
        _get_information(handle, _FILE_BASIC_INFO, basic_info, ctypes.sizeof(basic_info))
    finally:
        _winapi.CloseHandle(handle)
    return int(basic_info[_CHANGE_TIME_INDEX])
