"""One tree of each peer, from a pandas frame: the same depth, and no least size for a leaf."""

import re
import subprocess
import tempfile
from pathlib import Path

import lightgbm
import numpy as np
import xgboost
import ydf
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

WEKA = Path("/usr/share/java/weka.jar")
LIGHTGBM_MOST_LEAVES = 131_072
ydf.verbose(0)


def coded(X):
    """The frame as scikit-learn needs it, with each category replaced by its codes."""
    names = [name for name, dtype in X.dtypes.items() if dtype == "category"]
    return X.assign(**{name: X[name].cat.codes for name in names}) if names else X


def is_regression(y):
    return np.asarray(y).dtype.kind == "f"


def scikit_learn(X, y, depth):
    kind = DecisionTreeRegressor if is_regression(y) else DecisionTreeClassifier
    return kind(max_depth=depth, random_state=0).fit(coded(X), y)


def ydf_cart(X, y, depth):
    return ydf.CartLearner(
        label="y",
        task=ydf.Task.REGRESSION if is_regression(y) else ydf.Task.CLASSIFICATION,
        max_depth=depth + 1 if depth else -1,  # it counts the root
        min_examples=1,
        validation_ratio=0.0,
    ).train(X.assign(y=y))


def light(X, y, depth, leaves=LIGHTGBM_MOST_LEAVES):
    options = {
        "objective": "regression" if is_regression(y) else "binary",
        "max_depth": depth or -1,
        "num_leaves": min(2**depth if depth else leaves, len(X)),
        "min_data_in_leaf": 1,
        "min_sum_hessian_in_leaf": 0,
        "min_data_per_group": 1,
        "verbose": -1,
    }
    return lightgbm.train(options, lightgbm.Dataset(X, y), num_boost_round=1)


def extreme(X, y, depth):
    options = {
        "objective": "reg:squarederror" if is_regression(y) else "binary:logistic",
        "tree_method": "hist",
        "max_depth": depth or 0,
        "min_child_weight": 0,
        "lambda": 0,
    }
    rows = xgboost.QuantileDMatrix(X, y, enable_categorical=True)
    return xgboost.train(options, rows, num_boost_round=1)


EXACT = {"scikit-learn": scikit_learn, "YDF": ydf_cart}
# These bin their cuts, and for more than two classes grow a tree per class.
BINNED = {"LightGBM": light, "XGBoost": extreme}


def j48(X, y):
    """The seconds that J48 says it took to build its tree, without reading the file."""
    table = X.assign(y=y).astype({"y": "category"})
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train.arff"), Path(folder, "test.arff")
        for path, rows in ((train, table), (test, table[:1])):
            path.write_text(_arff(rows))
        command = ["java", "-Xmx8g", "-cp", WEKA, "weka.classifiers.trees.J48", "-t", train]
        printed = subprocess.run(
            [*command, "-T", test], capture_output=True, text=True, check=True
        ).stdout
    return float(re.search(r"Time taken to build model: ([\d.]+)", printed)[1])


def _arff(table):
    def declared(dtype):
        return "{" + ",".join(map(str, dtype.categories)) + "}" if dtype == "category" else "real"

    head = "".join(f"@attribute {name} {declared(dtype)}\n" for name, dtype in table.dtypes.items())
    return f"@relation table\n{head}@data\n" + table.to_csv(header=False, index=False, na_rep="?")
