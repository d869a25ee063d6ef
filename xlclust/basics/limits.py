"""The largest input that xlclust accepts. docs/limits.md lists them for users."""

from xlclust.basics.errors import InputError

MOST_CELLS = 20_000_000  # of a sheet, and of series times periods
MOST_SERIES = 200_000
MOST_PERIODS = 5_000
MOST_PERIODS_AHEAD = 1_000  # of a forecast, and of a lead time
MOST_CLUSTERS = 100
MOST_ROWS = 1_048_570  # of a table: a sheet's rows, less the report's headings
MOST_VARIABLES = 1_000
MOST_VARIABLES_FOR_MAHALANOBIS = 100
MOST_CATEGORIES = 50  # in a column of words that is clustered
LONGEST_CATEGORY = 200  # letters
MOST_TEXT_BYTES = 300_000_000
MOST_UNPACKED_BYTES = 1_000_000_000

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384


def check_count(count: int, things: str, most: int, remedy: str) -> None:
    if count > most:
        raise InputError(f"There are {count:,} {things}, past the limit of {most:,}. {remedy}")
