"""The random forest of the floors, and the floor that is blind to structure."""

import numpy as np
from scipy.sparse import hstack
from sklearn.ensemble import RandomForestClassifier

from capsmodel.arrays import Arrays
from capsmodel.baselines.features import Union, restore, store
from capsmodel.baselines.selection import Selection
from capsmodel.baselines.settings import ForestSettings
from capsmodel.data.dataset import Dataset
from capsmodel.training.method import Fit, Job
from capsmodel.training.task import Task

LEAF_SIZES = (1, 5)
TREES_AT_ONCE = 50  # between looks at whether to stop
DENSE_CELLS = 20_000_000  # trees grow faster on a dense table, where one fits


class Forest:
    @staticmethod
    def fit(job: Job[ForestSettings]) -> Fit:
        features = hstack(restore(job.prepared), format="csr", dtype=np.float32)
        features.indices, features.indptr = features.indices.astype(np.int32), features.indptr.astype(np.int32)
        features = features[:, np.unique(features[job.fold.train].indices)]  # only what training graphs have
        if np.prod(features.shape) <= DENSE_CELLS:
            features = features.toarray()
        selection = Selection(job, len(LEAF_SIZES))
        for leaf_size in LEAF_SIZES:
            forest = RandomForestClassifier(min_samples_leaf=leaf_size, warm_start=True, random_state=job.seed % 2**32)
            for grown in range(0, job.settings.trees, TREES_AT_ONCE):
                job.task.stop_if_asked()
                forest.set_params(n_estimators=min(grown + TREES_AT_ONCE, job.settings.trees))
                forest.fit(features[job.fold.train], selection.targets, selection.weights[selection.targets])
            selection.offer(forest.predict_proba(features), leaf_size=leaf_size)
        return selection.fit()


class Histogram(Forest):
    @staticmethod
    def prepare(dataset: Dataset, settings: ForestSettings, task: Task) -> Arrays:
        """How many nodes have each label and each degree, and how many there are."""
        union = Union.of(dataset.graphs)
        return store([union.count(union.labels), union.count(union.degrees), np.diff(union.starts)[:, None]])
