"""How a model compares with the estimator that it was made from."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

# A model that agrees less than this with its original is refused.
_LEAST_AGREEMENT = 0.98


@dataclass(frozen=True)
class Report:
    estimator: str
    rows: int
    #: The share of rows with the original's class. For values, their R^2 against the original's.
    agreement: float
    #: Of a value, in the target's units.
    largest_error: float | None
    score_bound: int
    #: Whether a set may reveal only the label.
    gives_label: bool

    @classmethod
    def compare(cls, name: str, original: NDArray[Any], found: NDArray[Any], task: str, bound: int) -> Self:
        if task != "values":
            return cls(name, len(found), float(np.mean(original == found)), None, bound, task == "classes")
        errors = found - original.reshape(found.shape)
        spread = float(np.mean(np.var(original, axis=0)))
        agreement = 1 - float(np.mean(errors**2)) / spread if spread > 1e-20 else float(np.allclose(errors, 0))
        return cls(name, len(found), agreement, float(np.max(np.abs(errors))), bound, False)

    @property
    def is_faithful(self) -> bool:
        return self.agreement >= _LEAST_AGREEMENT

    def __str__(self) -> str:
        measure = f"the same class for {self.agreement:.2%}"
        if self.largest_error is not None:
            measure = f"an R^2 of {self.agreement:.6f} and a largest error of {self.largest_error:.3g}"
        voting = "; its classes vote in pairs, so its set must reveal scores"
        need = voting if self.largest_error is None and not self.gives_label else ""
        bits = math.log2(max(self.score_bound, 1))
        return f"{self.estimator}: {measure} on {self.rows} rows, with scores within 2^{bits:.1f}{need}"
