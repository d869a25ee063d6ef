"""Large simulated inputs."""

import numpy as np
import pandas as pd
from xlsxwriter import Workbook


def demand(series, periods, cycle=12, seed=0):
    """A continuum of trends, seasons and noise, as in a real range."""
    random, t = np.random.default_rng(seed), np.arange(periods)
    trend = np.exp(random.normal(0, 0.5, (series, 1)) * t / periods)
    wave = 1 + random.beta(1, 4, (series, 1)) * np.sin(
        2 * np.pi * (t + random.integers(cycle, size=(series, 1))) / cycle
    )
    noise = random.lognormal(0, random.uniform(0.05, 0.4, (series, 1)), (series, periods))
    return np.ceil(random.lognormal(5, 1, (series, 1)) * trend * wave * noise).astype(int)


def monthly(series):
    months = pd.period_range("2020-01", periods=60, freq="M").astype(str)
    return (
        pd.DataFrame(demand(series, 60), columns=months)
        .rename(index="SKU{:06}".format)
        .rename_axis("SKU")
        .reset_index()
    )


def daily(series, periods=1095):
    """They begin on different days."""
    days = pd.date_range(end="2024-12-30", periods=periods).strftime("%Y-%m-%d")
    values = demand(series, len(days), cycle=7)
    values[np.arange(len(days)) < np.random.default_rng(1).integers(0, periods * 0.82, (series, 1))] = 0
    return pd.DataFrame(values, columns=days).rename(index="SKU{:06}".format).rename_axis("SKU").reset_index()


def order_lines(count):
    random = np.random.default_rng(0)
    days = np.sort(random.integers(1095, size=count))
    return pd.DataFrame(
        {
            "Invoice": 500_000 + np.arange(count) // 5,
            "Item": pd.Series((count / 200 * random.random(count) ** 2).astype(int)).map("P{:05}".format),
            "Date": pd.date_range("2022-01-01", periods=1095).strftime("%d/%m/%Y")[days],
            "Quantity": random.geometric(0.15, count),
            "Country": random.choice(["DE", "FR", "UK"], count),
        }
    )


def blobs(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(0, 2, (6, columns))[random.integers(6, size=rows)] + random.normal(size=(rows, columns))


def survey(rows, questions):
    answers = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"], dtype=object)
    table = pd.DataFrame(answers[np.clip(blobs(rows, questions) / 2 + 2.5, 0, 4).astype(int)]).add_prefix("Question ")
    return table.mask(np.random.default_rng(1).random(table.shape) < 0.05)


def kinds_of_rows(rows, columns):
    random, shape = np.random.default_rng(11), (rows, columns)
    many = random.normal(0, 1.5, (20, columns))[random.integers(20, size=rows)] + random.normal(size=shape)
    return {"Six blobs": blobs(*shape, 11), "Twenty blobs": many, "A skewed cloud": random.lognormal(0, 0.5, shape)}


def save(frame, path):
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
        return path
    with Workbook(path, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([frame.columns, *frame.itertuples(index=False)]):
            sheet.write_row(number, 0, row)
    return path
