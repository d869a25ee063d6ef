"""Real tables with known classes: by default, with cells emptied, and with Mahalanobis distance."""

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

import xlclust
from tests.references import SHARED

CLASSES = {
    **dict.fromkeys(("ecoli", "engytime", "glass", "r15", "statlog", "wine"), "label"),
    "iris": "species",
    "penguins": "species",
    "crabs": "sp",
    "wholesale": "Channel",
    "vote_text": "Class",
}
SHARE_EMPTIED = 0.1
SEEDS = 3


def labelled_tables():
    for name, load in (("digits", datasets.load_digits), ("breast cancer", datasets.load_breast_cancer)):
        yield name, pd.DataFrame(load().data).add_prefix("v"), load().target
    for name, heading in CLASSES.items():
        path = SHARED / "data" / "tables" / f"{name}.csv"
        if path.exists():
            table = pd.read_csv(path)
            yield name, table.drop(columns=heading), table[heading]


def clusters_of(table, **options):
    return xlclust.cluster_table(table, **options).tables["Rows and Clusters"]["Cluster"].astype(str)


def scores_of(name, table, classes):
    """Rows that are left out count as one more cluster."""
    k = len(set(classes))
    emptied = [
        clusters_of(table.mask(np.random.default_rng(seed).random(table.shape) < SHARE_EMPTIED))
        for seed in range(SEEDS)
    ]
    return {
        "Table": name,
        "Default": adjusted_rand_score(classes, clusters_of(table)),
        "Emptied": np.mean([adjusted_rand_score(classes, each) for each in emptied]),
        "Rows clustered": np.mean([(each != "Unclustered").mean() for each in emptied]),
        "True k": adjusted_rand_score(classes, clusters_of(table, k=k)),
        "Mahalanobis": adjusted_rand_score(classes, clusters_of(table, k=k, distance="mahalanobis")),
    }


def main(tables=labelled_tables):
    scores = pd.DataFrame(scores_of(*each) for each in tables()).set_index("Table")
    scores.loc["Mean"] = scores.mean()
    print("Adjusted Rand index", scores.round(3).to_string(), "", sep="\n")
