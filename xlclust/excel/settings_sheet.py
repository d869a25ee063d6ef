"""The Settings sheet: writing it, and reading it or any two columns of names and values."""

from collections.abc import Collection, Iterable
from typing import Any, BinaryIO

from xlsxwriter import Workbook

from xlclust.basics.cells import cell_text
from xlclust.basics.errors import InputError
from xlclust.demand.features import FEATURES
from xlclust.intake.grids.grid import Grid
from xlclust.options import values as option_values
from xlclust.options.settings import OPTIONS, SETTINGS_TITLE, Settings, option_name
from xlclust.options.values import AUTOMATIC
from xlclust.report.cell_looks import lines_needed
from xlclust.report.page import Page
from xlclust.report.theme import Formats, formats_of

NAME = "Settings"
VERSION_LABEL = "Format version"
FORMAT_VERSION = 3  # the earlier ones have their rows in another order, and are read in the same way
HINT = (
    "Change the shaded cells, then click Cluster Demand or Cluster Table. An empty cell means the default. "
    "Click a + in the left margin to see more."
)

# In Excel the selection says what to read, and the features have a row each.
NAMING_FILES = ("sheet", "range", "previous", "overrides")
NOT_ON_THE_SHEET = (*NAMING_FILES, "features")
NAMING_COLUMNS = ("keys", "period", "quantity", "price", "columns")
SUGGESTIONS = {
    "k": [AUTOMATIC, *map(str, range(2, 13)), "2 to 6", "4 to 8", "2 to 20"],
    "cycle": [AUTOMATIC, "1", "4", "5", "7", "12", "13", "52"],
    "lead_time": ["1", "2", "3", "14 days", "3 weeks", "2 months"],
    "service_level": ["90", "95", "98", "99"],
    "starts": ["10", "25", "100"],
    "gap_references": ["50", "100", "500"],
    "sample_size": ["2000", "5000"],
}
MOST_USED = ("k", "lead_time", "service_level", "horizon", "bucket", *NAMING_COLUMNS, "scale")
# The rest are folded away, in the order of their declaration. Each section runs from the setting named here.
SECTIONS = {
    "layout": "More on reading the data",
    "cycle": "Demand classes and seasons",
    "horizon": "More on the plan",
    "k": "More on clustering",
}
HEADING_POINTS = 24
FOLDED = {"level": 1, "hidden": True}
_FEATURE_NAMES = {option_values.squashed(feature): feature for feature in FEATURES}


def _folded_sections() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {title: [] for title in SECTIONS.values()}
    title = SECTIONS["layout"]
    for name in OPTIONS:
        title = SECTIONS.get(name, title)
        if name not in (*NOT_ON_THE_SHEET, *MOST_USED):
            sections[title].append(name)
    return sections


def text_of(name: str, settings: Settings) -> str:
    """A setting as its cell has it."""
    return option_values.text(OPTIONS[name].shown(getattr(settings, name)))


def cells_for(settings: Settings, names: Collection[str]) -> dict[str, str]:
    """What the sheet should have for the named settings, by the label of each row."""
    cells = {OPTIONS[name].label: text_of(name, settings) for name in names if name != "features"}
    if "features" in names:
        cells |= {feature: "Yes" if feature in (settings.features or ()) else "No" for feature in FEATURES}
    return cells


def meant_by(label: str) -> str:
    """The proper label of the setting or feature that a row's label stands for. Any other is returned as it is."""
    try:
        return _FEATURE_NAMES.get(option_values.squashed(label)) or OPTIONS[option_name(label)].label
    except InputError:
        return label


def add_settings_sheet(workbook: Workbook, formats: Formats, headings: str = "") -> None:
    """`headings` is a reference to the data's row of headings, if that is in the same workbook."""
    page = Page(workbook, formats, NAME, HINT)
    page.begin([24, 24, 86], SETTINGS_TITLE)
    page.sheet.outline_settings(symbols_below=False)  # so that each + is beside its section's heading
    page.heading("Most used")
    _add_settings(page, MOST_USED, headings, {})
    page.row += 1

    hint = "With every feature at No, the Automatic model chooses. Otherwise exactly those at Yes are used."
    _begin_folded(page, "Features", hint)
    for name, feature in FEATURES.items():
        _add_list(page, ["Yes", "No"], strict=True)
        _add_row(page, name, "No", f"{feature.meaning}.", FOLDED)
    for title, names in _folded_sections().items():
        _begin_folded(page, title)
        _add_settings(page, names, headings, FOLDED)
    page.row += 1
    page.facts({VERSION_LABEL: FORMAT_VERSION})
    page.finish(portrait=True)


def _begin_folded(page: Page, title: str, hint: str = "") -> None:
    row = page.row
    page.heading(title, hint)
    page.sheet.set_row(row, HEADING_POINTS, None, {"collapsed": True})
    if hint:
        page.sheet.set_row(row + 1, None, None, FOLDED)


def _add_settings(page: Page, names: Iterable[str], headings: str, row_options: dict[str, Any]) -> None:
    for name in names:
        option = OPTIONS[name]
        default = text_of(name, Settings())
        closed = ["Yes", "No"] if option.read is option_values.yes_or_no else list(option.choices)
        if headings and name in NAMING_COLUMNS:
            _add_list(page, headings, strict=False)
        else:
            _add_list(page, SUGGESTIONS.get(name) or list(dict.fromkeys([default, *closed])), strict=bool(closed))
        _add_row(page, option.label, default, option.help, row_options)


def _add_list(page: Page, source: list[str] | str, strict: bool) -> None:
    page.sheet.data_validation(page.row, 1, page.row, 1, {"validate": "list", "source": source, "show_error": strict})


def _add_row(page: Page, label: str, value: str, help: str, row_options: dict[str, Any]) -> None:
    page.sheet.set_row(page.row, 15 * lines_needed(help, page.widths[2] - 2) + 4, None, row_options)
    page.write(page.row, 0, label, page.formats("cell"))
    # Formatted as text, or Excel would turn 2-10 into a date.
    shaded = page.formats("input", indent=1)
    page.write(page.row, 1, value, shaded)
    page.write(page.row, 2, help, page.formats("cell", text_wrap=True, align="left", indent=1))
    page.row += 1


def write_settings_workbook(file: BinaryIO) -> None:
    with Workbook(file, {"in_memory": True}) as workbook:
        add_settings_sheet(workbook, formats_of(workbook))


def read_settings(grid: Grid) -> Settings:
    """Settings from the grid's first two columns. A row with no value, such as a heading, is passed over."""
    if grid.cells.shape[1] < 2:
        if grid.filled.any():
            raise InputError("The options must be two columns: the settings' names, and their values.")
        return Settings()
    settings = Settings()
    chosen = []
    for row, (label, value) in enumerate(grid.cells[:, :2]):
        name = option_values.squashed(cell_text(label))
        where = f" in {grid.where(row, 1)}"
        if value is None or name in ("", "setting", "option", "name"):
            continue
        if name == option_values.squashed(VERSION_LABEL):
            _check_version(value, where)
        elif name in _FEATURE_NAMES:
            if _is_yes(value, _FEATURE_NAMES[name], where):
                chosen.append(_FEATURE_NAMES[name])
        elif option_name(cell_text(label), where) in NAMING_FILES:
            raise InputError(f'The setting "{label}"{where} is for files, and has no meaning in Excel. Remove it.')
        elif cell_text(value).casefold() != AUTOMATIC:  # which leaves it to xlclust, or at Update to the model
            unset = OPTIONS[option_name(label)].unset
            if cell_text(value).casefold() == unset:
                value = unset
            settings = settings.changed({cell_text(label): value}, where)
    return settings.changed({"features": chosen or None})


def _is_yes(value: Any, feature: str, where: str) -> bool:
    try:
        return option_values.yes_or_no(value)
    except ValueError:
        raise InputError(f'{feature}{where} is "{cell_text(value)}", but must be Yes or No.') from None


def _check_version(value: Any, where: str) -> None:
    if cell_text(value) not in map(str, range(1, FORMAT_VERSION + 1)):
        raise InputError(
            f'The settings have the format version "{cell_text(value)}"{where}, but this xlclust reads up to '
            f"{FORMAT_VERSION}. Upgrade xlclust, or delete the sheet and click Settings."
        )
