"""Users' formulas and scripts depend on these names and on their order."""

import pytest

from tests.meaning.reports import ARRESTS, demand_report, table_report, uneven_demand
from tests.workbooks import MONTHS

FUTURE = [f"2024-{month:02}" for month in range(1, 13)]
FROM_TO = ["From", "To 1", "To 2", "To 3"]
MEASURES = [
    "Average distance to center",
    "Average distance to other centers",
    "Maximum distance to center",
    "Silhouette",
]
CLUSTERS = ["Cluster", "Name", "Size", *MEASURES, "Stability", "Stability reading"]
CHANGES = ["Change", "Previous cluster", "Cluster", "Previous name", "Name"]
ROWS = [
    "Row",
    "Cluster",
    "Distance to center",
    "Silhouette",
    "name",
    "Murder",
    "Rape",
    "Note",
    "Cluster Name",
    "Nearest cluster",
]
SERIES = [
    "Time Series",
    "Cluster",
    "Representative Time Series",
    "Seasonality",
    "Trend",
    "Mean",
    "Variance",
    "Auto Correlation",
    "Lumpiness",
    "Level Shift",
    "Variance Change",
    "Crossing Points",
    "Linearity",
    "Curvature",
    "Peak",
    "Trough",
    "Entropy",
    "Spikiness",
    "Flat Spots",
    "Demand Class",
    "Note",
    "Cluster Name",
    "ABC",
    "XYZ",
    "Lifecycle",
    "ADI",
    "CV²",
    "Seasonal",
    "Peak Month",
    "Distance to center",
    "Poor Fit",
    "Comment",
    "SKU",
]

# By table: the sheet that shows it, if any does, and its headings.
SHARED = {
    "Summary": (None, ["Fact", "Value"]),
    "All clusters": (None, ["Size", "WCSS", *MEASURES]),
    "K-means summary": (
        "K-means summary",
        [
            "Clusters",
            "WCSS",
            "Percent of total variation",
            "Percent of explained variance",
            "Silhouette score",
            "Gap statistic",
            "Iterations",
            "Algorithm",
            "Gap standard error",
        ],
    ),
    "Optimal clusters": ("Optimal clusters", ["Method", "Optimal clusters", "Value"]),
    "Profiles": ("Profiles", ["Column", "All", "Cluster 1", "Cluster 2", "Cluster 3"]),
    "Rules": ("Profiles", ["Cluster", "Name", "Rule", "Covers", "Precision"]),
    "Panel": (None, ["Method", "Choice", "Points"]),
    "Mixtures": (None, ["Number of clusters", "BIC"]),
    "Center distances": ("Clusters", ["Cluster", "Name", "To 1", "To 2", "To 3"]),
    "Plot axes": (None, ["Number", "Variable", "Component 1", "Component 2"]),
    "Votes": ("Optimal clusters", ["Number of clusters", "Votes"]),
    "Index values": (
        "Optimal clusters",
        ["Index", "k = 1", "k = 2", "k = 3", "k = 4", "k = 5", "k = 6", "k = 7", "k = 8", "k = 9", "k = 10", "Rule"],
    ),
    "Cluster details": (
        "Cluster details",
        ["k", "Cluster at k", "Size", "Variable", "Center", "Scaled center", "Sum of squares", "Initial center"],
    ),
}
TABLE = SHARED | {
    "Overview": ("Summary", ["Cluster", "Name", "Members", "Share of rows", "Representative", "Rule"]),
    "Clusters": ("Clusters", [*CLUSTERS, "Murder", "Rape"]),
    "Scaled centers": ("Clusters", ["Cluster", "Name", "Murder", "Rape"]),
    "Rows and Clusters": ("Rows and Clusters", ROWS),
    "Representatives": ("Representatives", ROWS),
    "Feature Importance": (
        "Feature Importance",
        ["Feature", "Importance", "Selected", "Share of its variance explained"],
    ),
    "Rows at every k": (
        "Rows at every k",
        [
            "Row",
            *(f"Cluster at k = {k}" for k in range(2, 11)),
            *(f"Distance at k = {k}" for k in range(2, 11)),
            "Scaled Murder",
            "Scaled Rape",
        ],
    ),
}
DEMAND = SHARED | {
    "Overview": (
        "Summary",
        [
            "Cluster",
            "Name",
            "Items",
            "Share of items",
            "Share of volume",
            "Representative",
            "Suggested treatment",
            "Last year's change",
            "Next year's outlook",
        ],
    ),
    "ABC by XYZ": ("Summary", ["ABC", "Importance", "X", "Y", "Z"]),
    "Intermittent parts": ("Summary", ["Part", "Stocking policy", "Items", "Share of items", "Share of volume"]),
    "Attention": (
        "Attention",
        ["Time Series", "ABC", "Reason", "Expected", "Actual", "At stake", "Cluster", "Since", "Comment"],
    ),
    "Plan": (
        "Plan",
        [
            *("Time Series", "SKU", "Cluster", "Cluster Name", "ABC", "XYZ", "Lifecycle", "Season Profile"),
            *("Year Before", "Last Year", "Next Year", "Outlook", "Method", "Error", "Safety Stock", "Reorder Point"),
            *("Action", *FUTURE),
        ],
    ),
    "Item": (
        "Item",
        [
            *("Time Series", "Cluster", "ABC", "XYZ", "Lifecycle", "Season Profile", "Outlook", "Reorder Point"),
            *("Action", "Why this cluster", "Mean", *MONTHS, *FUTURE, "Policy"),
        ],
    ),
    "Demand classes": ("Summary", ["Class", "Meaning", "Items", "Share of items", "Share of volume"]),
    "Clusters": ("Clusters", [*CLUSTERS, "Seasonality", "Trend", "Noise", "Seasonal swing"]),
    "Scaled centers": ("Clusters", ["Cluster", "Name", "Seasonality", "Trend"]),
    "Time Series and Clusters": ("Time Series and Clusters", SERIES),
    "Representatives": ("Representatives", SERIES),
    "ABC by cluster": ("ABC by cluster", ["Cluster", "Name", "A", "B", "C", "Share of volume"]),
    "Seasonal indices": (
        "Seasonal indices",
        [
            *("Profile", "Name", "Items", "Share of volume", "Agreement"),
            "January",
            "February",
            "March",
            "April",
            "May",
            "June",
            "July",
            "August",
            "September",
            "October",
            "November",
            "December",
        ],
    ),
    "Backtest": (
        "Backtest",
        [
            "Cluster",
            "Name",
            "Series tested",
            "Best method",
            "Scaled error",
            "Best single method",
            "Its scaled error",
            "Clear gain",
            "Mean",
            "Naive",
            "Seasonal naive",
            "Smoothing",
            "Smoothing with trend",
            "Smoothing with season",
            "Smoothing with trend and season",
            "Croston-SBA",
            "Blend",
            "Used in the Plan",
        ],
    ),
    "Policies": ("Policies", ["Cluster", "ABC", "Service level", "Lead time", "Method", "Comment"]),
    "Stock by cluster": (
        "ABC by cluster",
        ["Cluster", "Name", "Safety Stock", "Periods of cover", "At 90%", "At 95%", "At 98%", "At 99%"],
    ),
    "Overrides": ("Overrides", ["Time Series", "Cluster", "Comment", "Replaces", "Ends"]),
    "Feature Importance": ("Feature Importance", ["Feature", "Importance", "Selected", "Meaning", "Why"]),
}
TABLES = {
    "table": TABLE,
    "table update": TABLE
    | {"Changes": ("Changes", ["Row name", *CHANGES, "Cause"]), "From and to": ("Changes", FROM_TO)},
    "demand": DEMAND,
    "demand update": DEMAND
    | {
        "Changes": ("Changes", ["Time Series", *CHANGES, "Volume", "Cause"]),
        "From and to": ("Changes", [*FROM_TO, "To Intermittent"]),
        "Accuracy": (None, ["Cluster", "Name", "Forecast", "Actual", "Bias", "Error", "Naive error"]),
    },
}

TABLE_SHEETS = [
    "Profiles",
    "Clusters",
    "Rows and Clusters",
    "Representatives",
    "Feature Importance",
    "K-means summary",
    "Optimal clusters",
    "Cluster details",
    "Rows at every k",
    "Model",
]
DEMAND_SHEETS = [
    "Profiles",
    "Clusters",
    "Seasonal indices",
    "Time Series and Clusters",
    "Representatives",
    "ABC by cluster",
    "Backtest",
    "Policies",
    "Overrides",
    "Feature Importance",
    "K-means summary",
    "Optimal clusters",
    "Cluster details",
    "Model",
]
SHEETS = {
    "table": ["Summary", *TABLE_SHEETS],
    "table update": ["Summary", "Changes", *TABLE_SHEETS],
    "demand": ["Summary", "Attention", "Plan", "Item", *DEMAND_SHEETS],
    "demand update": ["Summary", "Attention", "Plan", "Item", "Changes", *DEMAND_SHEETS],
}

COUNTS = ["Variables", "Rows", "Rows skipped", "Observations used", "Clusters", "Structure", "Version"]
TABLE_COUNTS = [*COUNTS[:3], "Rows set aside", "Rows estimated", *COUNTS[3:]]
READING = [
    "Series",
    "Periods read",
    "Periods used",
    "Total quantity read",
    "Lines read",
    "Layout",
    "Periods from",
    "Keys from",
    "Period length",
    "First period",
    "Last period",
    "ABC by",
    "Model",
]
FACTS = {
    "table": ["Input", *TABLE_COUNTS],
    "table update": ["Input", *TABLE_COUNTS, "Model still fits"],
    "demand": ["Input", *READING, *COUNTS],
    "demand update": ["Input", *READING, *COUNTS, "Model still fits"],
}


@pytest.fixture(scope="module")
def reports():
    table = table_report(ARRESTS[["name", "Murder", "Rape"]], k=3)
    demand = demand_report(uneven_demand(), features=["Seasonality", "Trend"], k=3, backtest=True)
    return {
        "table": table,
        "table update": table.updated(table.data[1:]),
        "demand": demand,
        "demand update": demand.updated(demand.data[1:], backtest=True),
    }


@pytest.mark.parametrize("kind", SHEETS)
def test_the_sheets_keep_their_names_and_order(reports, kind):
    assert reports[kind].book.sheetnames == SHEETS[kind]


@pytest.mark.parametrize("kind", TABLES)
def test_the_tables_keep_their_names_and_headings(reports, kind):
    found = {name: list(table.columns) for name, table in reports[kind].tables.items()}
    assert found == {name: headings for name, (_, headings) in TABLES[kind].items()}


@pytest.mark.parametrize("kind", TABLES)
def test_the_sheets_show_the_same_headings(reports, kind):
    for sheet, headings in TABLES[kind].values():
        if sheet:
            rows = reports[kind].book[sheet].iter_rows(values_only=True)
            assert headings in [[cell for cell in row if cell is not None] for row in rows], sheet


@pytest.mark.parametrize("kind", FACTS)
def test_the_facts_keep_their_names_and_order(reports, kind):
    assert list(reports[kind].facts) == FACTS[kind]
