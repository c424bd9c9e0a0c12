"""The layout, against scikit-learn's."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE

from whoknows.reports.landmarks import nearest_others
from whoknows.reports.tsne import tsne


def test_it_keeps_as_many_neighbours_as_scikit_learn():
    rows = load_digits().data[:400].astype(np.float32)
    rows -= rows.mean(axis=0)

    def kept(xy):
        before, after = (nearest_others(points, 10)[0] for points in (rows, xy))
        return (before[:, :, None] == after[:, None]).any(axis=2).mean()

    theirs = TSNE(max_iter=450, angle=0.8, random_state=0).fit_transform(rows)
    assert kept(tsne(rows, np.zeros(len(rows), int))) > kept(theirs) - 0.02
