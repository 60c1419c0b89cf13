"""Forecasts of time and memory, and the limits of the methods whose cost is not linear.

The constants are seconds per unit of work, fitted roughly to `benchmarks.baselines`.
"""

from collections.abc import Callable

from capsmodel import limits
from capsmodel.baselines import settings as s
from capsmodel.data.dataset import Statistics
from capsmodel.errors import InputError
from capsmodel.training.method import Cost
from capsmodel.training.settings import NetworkSettings

GRAM_GRAPHS = 20_000
EXACT_GRAPHS = 10_000  # the most training graphs for which MinMax is not approximated
LANDMARKS = 4000
KERNEL_CELLS = 150_000_000
PAIR_NODES = 20_000  # where every pair of a graph's nodes is visited or stored
INVERSE_NODES = 6000  # where a graph's Laplacian is inverted
ATOMS = 2000
SLOW_SECONDS = 30 * 60
LARGE_BYTES = 4 * 2**30


def _forecast(data: Statistics, fold: float, prepare: float = 0.0, memory: float = 0.0) -> Cost:
    """Add what any method needs, and warn of a run that is long or large."""
    memory += 3e8 + 100 * data.nodes + 80 * data.edges
    prepare += 1e-6 * data.nodes + 1e-7 * data.edges
    total, concerns = prepare + 10 * fold, []
    if total > SLOW_SECONDS:
        concerns.append(f"about {total / 3600:.1f} hours of one core for ten folds")
    if memory > LARGE_BYTES:
        concerns.append(f"about {memory / 2**30:.0f} GB of memory")
    return Cost(fold, memory, prepare, f"On this dataset it needs {' and '.join(concerns)}." if concerns else None)


def _columns(data: Statistics) -> int:
    """How many machines a kernel needs: two classes share one."""
    return 1 if data.target_kind == "classes" and len(data.class_counts) == 2 else len(data.class_counts)


def _machines(data: Statistics, fits: int, references: int) -> float:
    """A ridge regression, for numbers or with few references, factors a matrix. A support vector machine does not."""
    cells = data.graphs * references
    if references < 0.75 * data.graphs:
        return fits * _columns(data) * (0.003 + 3e-11 * cells * references)
    return fits * _columns(data) * (0.003 + 2e-8 * cells + (data.target_kind == "numbers") * 6e-12 * cells * references)


def _svm(
    data: Statistics,
    settings: s.SvmSettings,
    kernels: int,
    prepare: float,
    entries: float = 0.0,
    memory: float = 0.0,
    learning: float = 0.0,
) -> Cost:
    """`entries` counts the non-zero features of all graphs. `learning` is what a fold spends before it has a kernel."""
    limits.check(data.graphs, GRAM_GRAPHS, "graphs for a kernel, which compares every pair")
    fits = kernels * len(settings.forms) + 2
    fold = learning + _machines(data, fits, data.graphs) + 1e-8 * fits * data.graphs**2 + 4e-7 * entries
    return _forecast(data, fold, prepare, memory + 60 * entries + 36 * data.graphs**2)


def _pairs(data: Statistics) -> float:
    """Ordered pairs of nodes within graphs. The factor allows for the spread of sizes."""
    return 2 * data.nodes * data.mean_nodes + data.max_nodes**2


def majority(data: Statistics, _: object) -> Cost:
    return _forecast(data, 0.01)


def histogram(data: Statistics, settings: s.ForestSettings) -> Cost:
    return _forecast(data, settings.trees * (5e-3 + 2e-6 * data.graphs))


def fingerprint(data: Statistics, settings: s.FingerprintSettings) -> Cost:
    if not data.labels:
        raise InputError("Fingerprints need molecules, or at least node labels to stand for atoms.")
    limits.check(data.max_nodes, ATOMS, "nodes in one graph for a fingerprint")
    return _forecast(data, settings.trees * (5e-3 + 7e-6 * data.graphs), 2e-5 * data.edges, 1e4 * data.graphs)


def subtrees(data: Statistics, settings: s.SubtreeSettings) -> Cost:
    work = settings.depth * data.nodes
    return _svm(data, settings, (settings.depth + 1) // 2, 3e-7 * work, work)


def minmax_references(training: int) -> int:
    """How many of the training graphs every graph is compared with: all of them, while that is affordable."""
    return training if training <= EXACT_GRAPHS else min(LANDMARKS, KERNEL_CELLS // training)


def minmax(data: Statistics, settings: s.MinMaxSettings) -> Cost:
    work, references = (settings.depth + 1) * data.nodes, minmax_references(int(0.8 * data.graphs))
    if settings.pairs:
        limits.check(data.max_nodes, ATOMS, "nodes in one graph for counting pairs")
        work += int(_pairs(data) / 3)
    cells = data.graphs * references
    comparing = (3e-7 if settings.pairs else 1e-7) * cells
    return _forecast(data, _machines(data, 3, references) + comparing, 6e-7 * work, 60 * work + 32 * cells)


def linear(data: Statistics, _: object) -> Cost:
    if not data.named_nodes:
        raise InputError(
            "The linear baseline needs graphs that share named nodes, such as brain regions, to line their edges up."
        )
    limits.check(data.graphs, GRAM_GRAPHS, "graphs for the linear baseline, which compares every pair")
    fold = _machines(data, 9, data.graphs) + data.edges * (5e-7 + 1e-10 * data.graphs)
    return _forecast(data, fold, 3e-7 * data.edges, 100 * data.edges + 36 * data.graphs**2)


def paths(data: Statistics, settings: s.SvmSettings) -> Cost:
    limits.check(data.max_nodes, PAIR_NODES, "nodes in one graph for the shortest-path kernel")
    features = min(_pairs(data), 10 * data.graphs * max(data.labels, 1) ** 2) / 10
    return _svm(data, settings, 1, _pairs(data) * (5e-8 + 2e-9 * data.mean_degree), features)


def graphlets(data: Statistics, settings: s.GraphletSettings) -> Cost:
    limits.check(data.max_nodes, PAIR_NODES, "nodes in one graph for the graphlet kernel")
    return _svm(data, settings, 1, data.graphs * (2e-4 + 6e-8 * settings.samples), memory=2 * data.max_nodes**2)


def walk_sequences(data: Statistics, steps: int) -> float:
    """Roughly how many distinct pairs of first node and label sequence there are."""
    return data.nodes * min(max(data.labels, 1), max(data.mean_degree, 1)) ** steps


def random_walks(data: Statistics, settings: s.RandomWalkSettings) -> Cost:
    sequences = min(walk_sequences(data, settings.steps), 5e7)
    return _svm(data, settings, (settings.steps + 1) // 2, 2e-7 * sequences, sequences / 2, 40 * sequences)


def laplacian(data: Statistics, settings: s.LaplacianSettings) -> Cost:
    limits.check(data.max_nodes, INVERSE_NODES, "nodes in one graph for the multiscale Laplacian kernel")
    overlaps = (64 * settings.levels * data.nodes + data.graphs**2) * (settings.rank / 10) ** 3
    once = 1.5e-7 * overlaps + 1e-5 * settings.levels * data.nodes + 1e-10 * _pairs(data) * data.max_nodes / 4
    memory = data.nodes * (24 * settings.rank**2 + 1000) + 24 * data.max_nodes**2 + 12 * data.graphs**2
    return _svm(data, settings, 1, 0, memory=memory, learning=1.7 * once)  # to train, and again to answer


def anonymous_walks(data: Statistics, settings: s.AnonymousWalkSettings) -> Cost:
    return _svm(data, settings, 1, 2e-8 * data.graphs * settings.samples * settings.steps, 500 * data.graphs)


def embedding(data: Statistics, settings: s.EmbeddingSettings) -> Cost:
    words = (settings.depth + 1) * data.nodes
    learning = 0.7 * settings.epochs * words * (6e-7 + 1e-8 * settings.width)
    return _svm(data, settings, 1, 3e-7 * words, words, 12 * settings.width * words, learning)


def _network(
    data: Statistics, settings: NetworkSettings, step: float, units: float, edge_units: float, prepare: float = 0.0
) -> Cost:
    """`step` is the fixed time of a batch; `units` are the numbers computed per node, `edge_units` those per edge."""
    epoch = step * data.graphs / settings.batch_size + 1.2e-8 * (units * data.nodes + edge_units * data.edges)
    batch_nodes = settings.batch_size * data.mean_nodes + data.max_nodes
    memory = 5e8 + 30 * batch_nodes * (units + edge_units * data.mean_degree)
    return _forecast(data, 0.9 * settings.epochs * epoch, prepare, memory)


def message_passing(weight: float, per_edge: float = 0.03) -> Callable[[Statistics, s.LayerSettings], Cost]:
    """The forecast for a network whose layer takes `weight` times as long as GCN's."""

    def cost(data: Statistics, settings: s.LayerSettings) -> Cost:
        units = settings.layers * settings.width
        dense = weight * units * (0.5 + settings.width / 128)
        return _network(data, settings, 5e-4 * (2 + weight * settings.layers), dense, per_edge * units)

    return cost


def diffusion(data: Statistics, settings: s.DiffusionSettings) -> Cost:
    units = settings.hops * (data.labels + data.attributes + 16)
    return _network(data, settings, 1e-3, 0.2 * units, 0.02 * units)


def patches(data: Statistics, settings: s.PscnSettings) -> Cost:
    from capsmodel.training.ordering import check_size  # imports igraph

    check_size(data.max_nodes, 0, settings.ordering)
    check_size(*data.heaviest, settings.ordering)
    units = 0.1 * settings.patch_size * (data.labels + data.attributes + 16)
    return _network(data, settings, 3.5e-3, units, 0, 2e-5 * data.nodes + 1e-8 * _pairs(data) * data.mean_degree)
