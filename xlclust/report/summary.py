"""The Summary sheet."""

from collections.abc import Callable

from xlclust.analysis.findings import Findings
from xlclust.report.page import Page, fitted_widths

NewPage = Callable[[str, list[float]], Page]


def write_summary(new_page: NewPage, findings: Findings) -> None:
    overview = findings.tables["Overview"]
    widths = [min(width, 42) for width in fitted_widths(overview)]
    widths[0], widths[1] = 22, max(widths[1], 30)
    if findings.analysis == "demand":
        widths[-2:] = min(widths[-2], 26), 52
    page = new_page("Summary", widths)
    page.text_columns = len(page.widths)
    page.title(findings.headline)
    page.table(overview, wrap=True)
    page.paragraphs(findings.sentences)
    classes = findings.tables.get("Demand classes")
    if classes is not None and len(classes):
        page.heading("The Intermittent group by demand class")
        page.table(classes)
    if findings.notes:
        page.heading("Notes")
        page.paragraphs(findings.notes)
    page.heading("Facts")
    page.facts(findings.facts)
    page.new_printed_page()
    page.heading("Settings")
    page.facts(findings.settings)
    page.finish(portrait=True)
