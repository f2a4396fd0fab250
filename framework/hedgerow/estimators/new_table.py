"""The estimators' methods for a whole new table, each of which hands over to the `Model`."""

from abc import abstractmethod
from typing import Any

from hedgerow.models.model import Model
from hedgerow.shift.comparison import TableComparison


class NewTableMixin:
    """Gives an estimator `compare`, `sample`, `estimate` and `adapt`."""

    def compare(self, X: Any) -> TableComparison:
        """Say whether a table is like the training table, and what moved if it is not.

        Parameters
        ----------
        X : N examples, as for `predict`.

        Returns
        -------
        The comparison. See `Model.compare`.
        """
        return self._fitted_model().compare(X)

    def sample(self, X: Any, size: int = 100, random_state: Any = None) -> Any:
        """Draw rows to label, for `estimate` and `adapt`.

        Parameters
        ----------
        X, size, random_state : as for `Model.sample`.

        Returns
        -------
        A DataFrame of each drawn `row` and its `chance`.
        """
        return self._fitted_model().sample(X, size, random_state)

    def estimate(self, X: Any, labels: Any = None, **options: Any) -> Any:
        """Estimate each class's share of a table, or the mean of its number.

        Parameters
        ----------
        X, labels, **options : as for `Model.estimate`.

        Returns
        -------
        A DataFrame of `quantity`, `estimate`, `lower`, `upper` and `basis`.
        """
        return self._fitted_model().estimate(X, labels, **options)

    def adapt(self, X: Any, y: Any, **options: Any) -> Model:
        """Correct the model for a new table, by the labels of some of its rows.

        Parameters
        ----------
        X, y, **options : as for `Model.adapt`.

        Returns
        -------
        A new `Model`. The estimator does not change.
        """
        return self._fitted_model().adapt(X, y, **options)

    @abstractmethod
    def _fitted_model(self) -> Model: ...
