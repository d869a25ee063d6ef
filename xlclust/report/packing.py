"""A workbook whose parts are zipped as they are written, on another thread, and so are never held whole.

It leans on XlsxWriter's internals, which is why that library's version is held.
"""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.packager import Packager

EFFORT = 1  # of 9. zlib's usual 6 takes over twice as long, for a file that is a tenth smaller


class _Part(io.StringIO):
    """Each flush hands what was written to the archive."""

    def __init__(self, archive: zipfile.ZipFile, name: str, zipper: ThreadPoolExecutor) -> None:
        super().__init__()
        self._entry = archive.open(name, "w")
        self._zipper = zipper
        self._zipping = zipper.submit(lambda: 0)  # so that the first flush too has something to wait for

    def flush(self) -> None:
        contents = self.getvalue().encode()
        self.seek(0)
        self.truncate()
        self._zipping.result()
        self._zipping = self._zipper.submit(self._entry.write, contents)

    def finish(self) -> None:
        with self._entry:
            self.flush()
            self._zipping.result()


class _Packager(Packager):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__()
        self._file = file
        self._part: _Part | None = None

    def _create_package(self) -> list[Any]:
        self._archive = zipfile.ZipFile(self._file, "w", zipfile.ZIP_DEFLATED, compresslevel=EFFORT)
        with self._archive, ThreadPoolExecutor(1) as self._zipper:
            try:
                unzipped = super()._create_package()
            finally:
                self._finish_the_part()
        assert not unzipped, "pictures and macros are not provided for"
        return []

    def _filename(self, xml_filename: str) -> _Part:
        self._finish_the_part()
        self._part = _Part(self._archive, xml_filename, self._zipper)
        return self._part

    def _finish_the_part(self) -> None:
        part = self._part
        self._part = None
        if part:
            part.finish()


class PackedWorkbook(Workbook):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(io.BytesIO(), {"in_memory": True})  # its own archive stays empty
        self._file = file

    def _get_packager(self) -> Packager:
        return _Packager(self._file)
