"""The steps of a delivery that add the Settings sheet, write answers on it, and offer the data's headings."""

import secrets
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager

from xlsxwriter.utility import quote_sheetname, xl_range_abs

from xlclust.basics.cells import cell_text
from xlclust.excel import locating, settings_sheet
from xlclust.excel.cells import read_sheet, used_corners
from xlclust.excel.delivery import Delivery
from xlclust.excel.job import Job, rendered
from xlclust.intake.finding.blocks import Block
from xlclust.intake.grids.files import read_file
from xlclust.intake.grids.grid import Grid
from xlclust.options.settings import OPTIONS, Settings


class SettingsEntries:
    """The Settings sheet as it will be once the delivery is carried out."""

    def __init__(self, delivery: Delivery, name: str, labels: Grid, last_row: int) -> None:
        self.delivery = delivery
        self.name = name
        self._last_row = last_row
        # Of two rows with the same label the later counts, as it does when the sheet is read.
        self._rows = {
            settings_sheet.meant_by(cell_text(label)): labels.row_number(row)
            for row, (label,) in enumerate(labels.cells)
        }

    def enter(self, settings: Settings, names: Collection[str]) -> None:
        """Write the named settings. An older sheet may lack a row, and gets it at the end."""
        for label, text in settings_sheet.cells_for(settings, names).items():
            if label not in self._rows:
                self._last_row += 1
                self._rows[label] = self._last_row
                self.delivery.add("enter", self.name, f"A{self._last_row}", label)
            self.delivery.add("enter", self.name, f"B{self._rows[label]}", text)

    def offer_headings(self, data: Block) -> None:
        """The lists point at the headings' own cells, and so follow any change to them."""
        if data.header is None:
            return
        grid = data.grid
        row = grid.top + data.header
        cells = xl_range_abs(row, grid.left + int(data.columns[0]), row, grid.left + int(data.columns[-1]))
        for name in settings_sheet.NAMING_COLUMNS:
            if number := self._rows.get(OPTIONS[name].label):
                self.delivery.add("offer", self.name, f"B{number}", f"={quote_sheetname(grid.sheet)}!{cells}")


@contextmanager
def settings_entries(delivery: Delivery) -> Iterator[SettingsEntries]:
    """Carry the delivery out before leaving, since a new sheet comes from a temporary file."""
    job = delivery.job
    name = locating.settings_sheet_name(job)
    with ExitStack() as stack:
        if name:
            labels = read_sheet(job, name, "A:A")
            last_row = used_corners(job, name)[2] + 1
        else:
            title = f"xlclust {secrets.token_hex(4)}"
            path = stack.enter_context(rendered(settings_sheet.write_settings_workbook, title))
            added = delivery.import_sheets(path, {settings_sheet.NAME: None})
            name = delivery.reserve(settings_sheet.NAME)
            delivery.add("rename", added[settings_sheet.NAME], name)
            labels = next(read_file(path, settings_sheet.NAME)).within("A:A")
            last_row = len(labels.cells)
        yield SettingsEntries(delivery, name, labels, last_row)


@contextmanager
def delivery_recording(job: Job, settings: Settings, answered: Collection[str], data: Block) -> Iterator[Delivery]:
    """A delivery that begins by writing the form's answers, so that they arrive with their report or not at all."""
    delivery = Delivery(job)
    if not answered:
        yield delivery
        return
    with settings_entries(delivery) as sheet:
        sheet.enter(settings, answered)
        sheet.offer_headings(data)
        yield delivery
