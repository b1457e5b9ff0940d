"""Generated tables with noise and interactions. Half of their columns, or more, mean nothing."""

import numpy as np
import pandas as pd

SHAPES = [
    *("categorical", "numeric", "mixed", "regression", "skewed", "tied"),
    *("26-classes", "wide", "many-levels", "sorted", "noise"),
]


def generated(shape, rows, seed=0):
    """A pandas frame and its target."""
    random = np.random.default_rng(seed)
    latent = random.standard_normal((2000 if shape == "wide" else 20, rows))
    x = latent[random.permutation(len(latent))[:10]]
    signal = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + 0.8 * ((x[4] > 0.3) & (x[5] < 0)) + 0.3 * x[6]
    score = signal * (shape != "noise") + random.standard_normal(rows)
    columns = [_column(shape, index, values, random) for index, values in enumerate(latent)]
    if shape == "many-levels":
        codes = random.integers(10_000, size=rows)
        score += random.standard_normal(10_000)[codes]
        columns[0] = pd.Categorical.from_codes(codes, [f"v{code:05}" for code in range(10_000)])
    X = pd.DataFrame({f"x{index}": column for index, column in enumerate(columns)})
    if shape == "regression":
        return X, score
    if shape == "26-classes":
        closeness = random.standard_normal((26, 10)) @ x + random.standard_normal((26, rows))
        return X, closeness.argmax(axis=0)
    y = (score > 0.2).astype(np.int64)
    if shape == "sorted":
        order = np.lexsort((x[0], y))
        return X.iloc[order].reset_index(drop=True), y[order]
    return X, y


def _column(shape, index, values, random):
    blank = random.random(len(values)) < 0.1 if shape == "mixed" and index % 4 < 2 else False
    if shape == "categorical" or (shape == "mixed" and index % 2):
        n_levels = 2 + index * 7 % 11
        edges = np.quantile(values[:10_000], np.arange(1, n_levels) / n_levels)
        codes = random.permutation(n_levels)[np.searchsorted(edges, values)]
        levels = [f"v{code:02}" for code in range(n_levels)]
        return pd.Categorical.from_codes(np.where(blank, -1, codes), levels)
    if shape == "skewed":
        return np.exp(2.5 * values)
    if shape == "tied":
        return np.maximum(np.round(values * (2, 10, 100)[index % 3]), -(index % 2) * 1000)
    return np.where(blank, np.nan, values)
