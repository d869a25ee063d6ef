"""Small tables whose groups are known, for the tests of missing values, words and scoring."""

import numpy as np
import pandas as pd

AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


def customers(count=150, seed=0):
    """Return (table, each row's group): three groups, in no order."""
    random = np.random.default_rng(seed)
    groups = random.permutation(np.arange(count) % 3)
    centers = np.array([[20, 60, 9, 300], [40, 30, 5, 500], [60, 45, 14, 200]])
    values = centers[groups] + random.normal(size=(count, 4)) * [3, 3, 0.8, 25]
    table = pd.DataFrame(values.round(2), columns=["Visits", "Basket", "Distance", "Points"])
    table.insert(0, "Customer", [f"C{seed}-{number}" for number in random.permutation(count)])
    return table, groups


def ratings(count=120, questions=6):
    """Return (ratings from 1 to 5, each row's group): two groups that answer in opposite ways."""
    random = np.random.default_rng(1)
    groups = random.permutation(np.arange(count) % 2)
    leaning = np.where((groups[:, None] + np.arange(questions)) % 2, 4.2, 1.8)
    values = np.clip(np.round(leaning + random.normal(0, 0.7, leaning.shape)), 1, 5).astype(int)
    return pd.DataFrame(values, columns=[f"Question {letter}" for letter in "ABCDEFGH"[:questions]]), groups


def in_words(table, scale=AGREEMENT):
    return table.map(lambda rating: scale[rating - 1])


def rows_of(result):
    return result.tables["Rows and Clusters"]
