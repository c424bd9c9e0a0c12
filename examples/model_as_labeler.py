"""A cheap model works beside people: it answers what it knows, and says so where it does not.

WHOKNOWS_URL=... WHOKNOWS_ADMIN_TOKEN=... python examples/model_as_labeler.py
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors

from whoknows.client import Labeler, Operator

url = os.environ["WHOKNOWS_URL"]
pixels, digit = load_digits(return_X_y=True)
pool = range(200)

# The model was built for another job, and has only ever seen the digits 0 to 4.
seen = np.flatnonzero((digit < 5) & (np.arange(len(digit)) >= len(pool)))
neighbours = NearestNeighbors(n_neighbors=1).fit(pixels[seen])
familiar = np.quantile(neighbours.kneighbors()[0], 0.99)


def model(item):
    distance, nearest = neighbours.kneighbors([item.features])
    return str(digit[seen[nearest.item()]]) if distance.item() < familiar else None


def person(item):
    """Stands in for somebody at the labeling page."""
    return str(digit[int(item.id)])


project = Operator(url, os.environ["WHOKNOWS_ADMIN_TOKEN"]).create_project("digits", "0123456789")
project.add_items({"id": str(n), "features": pixels[n].tolist()} for n in pool)
team = {model: project.add_labeler("model", price=0.01), person: project.add_labeler("person")}
with ThreadPoolExecutor() as threads:
    list(threads.map(lambda decide: Labeler(url, team[decide].token).work(decide), team))

project.wait()
for member in project.labelers():
    print(f"{member.id}: {member.sure_answers} labels, {member.dont_know} don't know")
print(f"accuracy: {np.mean(project.labels()['label'].astype(int) == digit[pool]):.3f}")
