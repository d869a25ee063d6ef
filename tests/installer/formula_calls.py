"""Calls of every formula, with arguments as VBA sends them: an int is an error value, and None an empty argument."""

from decimal import Decimal

import pandas as pd

from tests.excel.windows import ERROR_BASE
from tests.references import REFERENCE
from xlclust.sample import sample_frame


def _cells(frame):
    headings = [each.to_pydatetime() if isinstance(each, pd.Timestamp) else each for each in frame.columns]
    return [headings, *frame.astype(object).to_numpy().tolist()]


def calls():
    """By name: the formula, its arguments, and a text that its answer must hold."""
    sales, iris = _cells(sample_frame().head(60)), _cells(pd.read_csv(REFERENCE / "kmeans" / "iris.csv"))
    sales[1][0] = "Crème 東京"
    faulty = [list(row) for row in sales]
    faulty[2][5], faulty[3][6], faulty[4][7] = ERROR_BASE + 2042, ERROR_BASE + 2045, None
    money = [iris[0], *([Decimal(str(row[0])), *row[1:]] for row in iris[1:])]
    labels, options = [row[-1:] for row in iris], [["Algorithm", "Lloyd"], [None, None], ["Seed", 3.0]]
    return {
        "dates and empty arguments": ("XLCLUST_DEMAND", [sales], "Crème 東京"),
        "a number and a text": ("XLCLUST_DEMAND", [sales, 4.0, "Trend, Seasonality"], "Cluster"),
        "a classic error value": ("XLCLUST_DEMAND", [faulty], 'Cell F3 holds "#N/A"'),
        "a newer error value": ("XLCLUST_DEMAND", [faulty], 'Cell G4 holds "#SPILL!"'),
        "forecasts": ("XLCLUST_FORECAST", [sales, 3.0], "Crème 東京"),
        "features": ("XLCLUST_FEATURES", [sales], "Flat Spots"),
        "one bare row": ("XLCLUST_FEATURES", [[sales[1][3:]], 12.0], "Flat Spots"),
        "classes": ("XLCLUST_CLASSIFY", [sales], "CV²"),
        "a column, with options": ("XLCLUST_KMEANS", [iris, 3.0, None, options], "Cluster"),
        "currency": ("XLCLUST_CENTERS", [money, 3.0, "none"], iris[0][0]),
        "undefined values": ("XLCLUST_SUMMARY", [iris, 5.0], "Gap statistic"),
        "one number": ("XLCLUST_OPTIMALK", [iris, 2.0], "2.0"),
        "labels": ("XLCLUST_SILHOUETTE", [iris, labels], "Silhouette"),
        "a fault": ("XLCLUST_KMEANS", [iris, 1.5], "whole number"),
        "an error value as k": ("XLCLUST_KMEANS", [iris, ERROR_BASE + 2007], "#DIV/0!"),
        "no data": ("XLCLUST_KMEANS", [None], "no table of data"),
    }
