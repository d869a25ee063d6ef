"""A cached property for objects that threads work on side by side."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached_without_lock(Generic[Value]):
    """Before Python 3.12, functools.cached_property makes all the instances of a class wait for each other."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            raise AttributeError(self._compute.__name__)
        value = self._compute(instance)
        vars(instance)[self._compute.__name__] = value  # which hides this descriptor from then on
        return value
