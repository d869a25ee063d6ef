import re

import pytest

import xlclust
from tests.references import ROOT
from xlclust.cli import main
from xlclust.demand.features import FEATURES
from xlclust.forecast.stock import Risks
from xlclust.kmeans.indices import INDICES
from xlclust.options.settings import OPTIONS, flag
from xlclust.report.sheets import SHEETS
from xlclust.sample import sample_frame


def settings_table():
    def row(name, option):
        values = f" Values: {', '.join(option.choices)}." if option.choices else ""
        default = option.shown(option.default)
        return (
            f"| {option.label} | `{flag(name)}` | {', '.join(option.analyses)} | {default} | {option.help}{values} |\n"
        )

    return "".join(row(name, option) for name, option in OPTIONS.items())


def test_the_settings_page_lists_every_option_as_the_code_has_it():
    assert settings_table() in (ROOT / "docs" / "settings.md").read_text(encoding="utf-8"), settings_table()


def column_tables(result):
    """By name, each table's columns as the docs list them."""
    for name in result.tables:
        columns = result.tables.declared(name).columns.values()
        rows = {column.family or f"`{column.name}`": column.meaning for column in columns}
        yield name, "".join(f"| {label} | {meaning} |\n" for label, meaning in rows.items())


def fullest_results(folder):
    """An update has every sheet."""
    for analyse, data, options in (
        (xlclust.cluster_demand, "demand_wide.xlsx", {"backtest": True}),
        (xlclust.cluster_table, "any_table.xlsx", {}),
    ):
        path = ROOT / "workbook_templates" / data
        yield analyse(path, previous=analyse(path).save(folder / data), **options)


def test_the_sheets_page_lists_every_sheet_and_column_as_the_code_has_it(tmp_path):
    page, results = (ROOT / "docs" / "sheets.md").read_text(encoding="utf-8"), list(fullest_results(tmp_path))
    assert {name for sheet in SHEETS for name in sheet.tables} == {name for each in results for name in each.tables}
    assert [sheet.name for sheet in SHEETS if not re.search(rf"^## .*{sheet.name}", page, re.M)] == []
    for name, rows in (table for result in results for table in column_tables(result)):
        its_end = r"(\n|\| `[^`]*` \| For demand)"  # or columns that only the other analysis has
        assert re.search(re.escape(f"|---|---|\n{rows}") + its_end, page + "\n"), f"{name}:\n{rows}"


@pytest.mark.parametrize(("page", "names"), [("demand-methods.md", FEATURES), ("kmeans-methods.md", INDICES)])
def test_every_feature_and_index_has_its_method_in_a_table(page, names):
    rows = "".join(re.findall(r"^\|.*", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.M))
    assert [name for name in names if name not in rows] == []


def anchor_of(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
                assert anchor in map(anchor_of, headings), f"{page.name}: {anchor}"


def test_every_picture_is_shown_on_a_page():
    pages = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    pictures = (ROOT / "docs" / "pictures").glob("*.png")
    assert [picture.name for picture in pictures if f"(pictures/{picture.name})" not in pages] == []


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("manual") / "sample.xlsx"
    assert main(["sample", str(path)]) == 0
    return path


def in_november(sample, **options):
    """As the walk-through has it. With `as_of`, today's date plays no part."""
    return xlclust.cluster_demand(sample, as_of="2025-11-30", **options)


@pytest.fixture(scope="module")
def november(sample):
    return in_november(sample)


def plan_row(result, item):
    return result.tables["Plan"].set_index("Time Series").loc[item]


def lacking(page, phrases):
    text = " ".join((ROOT / "docs" / page).read_text(encoding="utf-8").split())
    return [phrase for phrase in phrases if phrase not in text]


def test_the_worked_example_shows_the_samples_cluster_and_plan_row(november):
    row = plan_row(november, "SKU-1089")
    profile = november.tables["Profiles"].set_index("Column")[f"Cluster {row['Cluster']}"]
    words = ("Cluster Name", "ABC", "XYZ", "Lifecycle", "Outlook", "Method", "Action")
    units = ("Year Before", "Last Year", "Next Year", "Safety Stock", "Reorder Point", "2025-12")
    shares = ("Noise", "Seasonal swing", "Last year's change", "Forecast error", "Share of A items")
    cells = {name: row[name] for name in words}
    cells |= {name: f"{row[name]:,.0f}" for name in units}
    cells |= {name: f"{profile[name]:.1%}" for name in shares}
    cells["Error"] = f"{row['Error']:.1%}"
    cells["Periods of safety stock"] = f"{profile['Periods of safety stock']:.3f}"
    assert lacking("worked-example.md", [f"| `{name}` | {shown} |" for name, shown in cells.items()]) == []
    assert november.tables["Overview"]["Representative"][0] == "SKU-1089"


def test_the_worked_example_has_the_samples_reorder_points(sample, november):
    row = plan_row(november, "SKU-1089")
    longer = plan_row(in_november(sample, lead_time="2 months"), "SKU-1089")
    slow = plan_row(november, "SKU-1013")
    plan = november.analysis.plan
    risks = Risks.of(plan.past, plan.forecasts, plan.lead_times)
    deviation = risks.deviation[list(plan.series.names).index("SKU-1089")]
    sales = sample_frame().set_index("SKU").loc["SKU-1089"]
    slow_demand = slow["2025-12"] + (42 / (365.25 / 12) - 1) * slow["2026-01"]
    sums = [
        f"`=STDEV(Sales!AA90:AX90)` gives {sales.iloc[-25:-1].std():.1f}",
        f"= {row['Safety Stock'] / deviation:.2f} × {deviation:.1f} = {row['Safety Stock']:.0f}",
        f"= {row['2025-12']:.1f} + {row['Safety Stock']:.1f} = {row['Reorder Point']:.1f}",
        f"sales turn out to be {sales.iloc[-1]:.0f}",
        f"+ {longer['2026-01']:.1f} + {longer['Safety Stock']:.1f} = {longer['Reorder Point']:.1f}",
        f"= {slow['2025-12']:.2f} + 0.38 × {slow['2026-01']:.2f} = {slow_demand:.2f}",
        f"= {slow['Reorder Point']:.0f} - {slow_demand:.2f} = {slow['Safety Stock']:.2f}",
    ]
    assert lacking("worked-example.md", sums) == []


def test_the_walk_through_quotes_the_samples_first_report(november):
    row = plan_row(november, "SKU-1002")
    stopped = november.tables["Attention"].set_index("Time Series").loc["SKU-1283"]
    stock = november.tables["Stock by cluster"].set_index("Name").loc["Seasonal, December peak"]
    phrases = [
        f"SKU-1283 should have sold about {stopped['Expected']:,.0f}",
        f"SKU-1002 that is {row['Reorder Point']:.0f}: the {row['2025-12']:.0f} that",
        f"Cluster {stock['Cluster']} needs {stock['At 95%']:,.0f} units at 95%, and {stock['At 98%']:,.0f} at 98%",
        f"has risen from {plan_row(november, 'SKU-1007')['Reorder Point']:,.0f}",
    ]
    assert lacking("walk-through.md", phrases) == []
