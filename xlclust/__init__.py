"""Demand clustering and rigorous k-means for Excel."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Loaded on first use, so that `xlclust --help` need not wait for pandas, nor a report for scikit-learn.
_HOMES = {
    "cluster_demand": "xlclust.api",
    "cluster_table": "xlclust.api",
    "check_data": "xlclust.api",
    "Result": "xlclust.report.result",
    "KMeans": "xlclust.kmeans.estimator",
    "Scaler": "xlclust.scaler",
    "XlclustError": "xlclust.basics.errors",
    "InputError": "xlclust.basics.errors",
    "ReportError": "xlclust.basics.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'xlclust' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
