"""The paper's logarithmic scale for burned area."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data


def to_unit_scale(hectares: ArrayLike, log_span: Any) -> NDArray[np.float64]:
    """Map 0 ha to 0 and the area whose ln(1 + area) is `log_span` to 1 (eq. 1, the right way up)."""
    return np.log1p(hectares) / np.where(log_span > 0, log_span, 1)


class LogAreaScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Scale burned areas to ln(1 + area) / ln(1 + largest training area).

    Examples
    --------
    >>> LogAreaScaler().fit_transform([[0], [9], [99]]).ravel()
    array([0. , 0.5, 1. ])
    """

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Learn each column's largest area."""
        self.log_span_ = np.log1p(validate_data(self, X, dtype=float, ensure_non_negative=True).max(axis=0))
        return self

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """Scale areas. One above the largest training area gives more than 1."""
        check_is_fitted(self)
        return to_unit_scale(validate_data(self, X, dtype=float, ensure_non_negative=True, reset=False), self.log_span_)

    def inverse_transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """Turn scaled values back into areas."""
        check_is_fitted(self)
        return np.expm1(np.asarray(X, dtype=float) * self.log_span_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
