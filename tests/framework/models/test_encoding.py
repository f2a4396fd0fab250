import json

import numpy as np
import pytest

from hedgerow import ClassTarget, Learner, PluginError, Predictions, UncertainData
from hedgerow.models.encoding import Encoder, decode


def round_trip(value):
    return decode(json.loads(json.dumps(Encoder().encode(value), allow_nan=False)))


def test_what_json_has_no_type_for_comes_back_as_it_was():
    value = {"a": (1, [None, "x"]), "b": {2: -np.inf, (1, 2): True}, "c": {"$float": "text"}}
    assert round_trip(value) == value


@pytest.mark.parametrize("dtype", ["f4", "f8", "i1", "?", "U3"])
@pytest.mark.parametrize("order", "CF")
def test_an_array_keeps_its_type_its_order_and_every_bit(dtype, order, rng):
    array = np.array(5 * rng.random((3, 2)), order=order).astype(dtype)
    loaded = round_trip(array)

    assert (loaded.dtype, loaded.strides) == (array.dtype, array.strides)
    assert np.array_equal(loaded, array)
    assert loaded.flags.writeable


def test_a_state_that_a_file_cannot_hold_is_named():
    class Keeper(Learner):
        name = "keeper"

        def fit(self, data, target, seed):
            self.rule_ = {"inner": len}

        def predict(self, data):
            return Predictions(labels=np.zeros(len(data)))

    fitted = Keeper().fitted(UncertainData([[0], [1]]), ClassTarget.of([0, 1]), 0)
    with pytest.raises(PluginError, match=r"'keeper'.*cannot be saved: `rule_`"):
        Encoder().encode(fitted)


@pytest.mark.parametrize("nested", [False, True])
def test_a_file_cannot_name_a_class_to_import(nested):
    name, params = "sklearn", {"estimator": "this.Zen"}
    if nested:
        name, params = "pipeline", {"learner": {"name": name, **params}}
    node = {"$plugin": {"kind": "learner", "name": name, "built_in": True, "params": params}}
    with pytest.raises(ValueError, match="never saved"):
        decode(node)


def test_an_array_of_objects_is_refused():
    with pytest.raises(ValueError, match="array of type"):
        decode({"$array": {"dtype": "O", "shape": [1], "order": "C", "data": "AAAAAAAAAAA="}})
