"""All channel maps of one fold, by our t-SNE and by scikit-learn's default one, on one thread.

python -m benchmarks.maps PROTEINS
python -m benchmarks.maps NCI1 --every 5    # scikit-learn takes about a minute a map there
"""

import argparse
import subprocess
import sys
import time

import numpy as np
import torch
from sklearn.manifold import TSNE, trustworthiness
from threadpoolctl import threadpool_limits

from benchmarks.protocol import folds_of
from capsmodel.explain.maps import channels_of
from capsmodel.explain.tsne import principal_plane, tsne
from capsmodel.models.capsgnn.specs import CAPSGNN
from capsmodel.store import catalogue
from capsmodel.training.method import Job
from capsmodel.training.task import Task

_IMPORT = """
import time, pandas, scipy.sparse
started = time.process_time()
import sklearn.decomposition
print(time.process_time() - started)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--every", type=int, default=1, help="compare only every so many channels")
    options = parser.parse_args()
    torch.set_num_threads(1)
    dataset = catalogue.load(options.dataset)
    settings = CAPSGNN.configure(dataset.statistics, "tuned", {"epochs": 10})
    fit = CAPSGNN.fit(Job(dataset, CAPSGNN.prepare(dataset, settings, Task()), folds_of(dataset)[0], settings, 0))
    channels, rows = list(channels_of(fit.layers).values()), []
    tsne(channels[0].vectors[:50])  # loads the kernel
    with threadpool_limits(1):
        for channel in channels[:: options.every]:
            row = []
            for embed in (tsne, TSNE(random_state=0).fit_transform):
                started = time.process_time()
                points = embed(channel.vectors)
                row += [time.process_time() - started, trustworthiness(channel.vectors, points)]
            rows.append(row)
    own, own_trust, other, other_trust = np.transpose(rows)
    print("| Dataset | Maps | Ours | scikit-learn | Ratio | Trustworthiness, ours and theirs | Largest shortfall |")
    print("|---|---|---|---|---|---|---|")
    print(
        f"| {dataset.name} | {len(rows)} of {len(channels)} | {own.sum():.1f} s | {other.sum():.0f} s "
        f"| {other.sum() / own.sum():.1f} | {own_trust.mean():.4f}, {other_trust.mean():.4f} "
        f"| {max(0, (other_trust - own_trust).max()):.4f} |"
    )
    started = time.process_time()
    for channel in channels:
        principal_plane(channel.vectors)
    stand_ins = time.process_time() - started
    loading = float(subprocess.check_output([sys.executable, "-c", _IMPORT]))
    print(f"\nOur PCA of all channels: {1000 * stand_ins:.0f} ms. Importing scikit-learn's: {1000 * loading:.0f} ms.")


if __name__ == "__main__":
    main()
