"""A set of graphs with their targets."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from capsmodel.arrays import Array
from capsmodel.data.columns import Columns
from capsmodel.data.graph import Graph
from capsmodel.data.recipe import Recipe
from capsmodel.data.targets import KINDS, Kind, Target

# What node labels are: elements without or with hydrogens, undocumented codes, any other text, or absent.
NodeKind: TypeAlias = Literal["heavy atoms", "all atoms", "codes", "categories", "none"]
FoldScheme: TypeAlias = Literal["random", "cluster", "scaffold", "group", "split"]
FOLDS = 10
PARTS = ("train", "validation", "test")


@dataclass(frozen=True)
class Statistics:
    """What presets and cost estimates may know of a dataset. Its name is left out on purpose."""

    graphs: int
    class_counts: tuple[int, ...]  # for labels and numbers, the graphs with a value in each column
    nodes: int
    edges: int
    max_nodes: int
    labels: int  # distinct node labels; 0 for an unlabelled dataset
    attributes: int
    molecules: bool  # every graph has a SMILES string and atom details
    hydrogens: bool = False  # they are nodes of their own
    target_kind: Kind = "classes"
    weighted: bool = False
    directed: bool = False
    stereo: bool = False  # some atom or bond has a configuration
    edge_labels: int = 0  # distinct
    edge_attributes: int = 0
    named_nodes: int = 0  # how many node names the graphs share; 0 where their nodes do not line up
    heaviest: tuple[int, int] = (0, 0)  # the nodes and edges of the graph in which their product is largest

    @property
    def mean_nodes(self) -> float:
        return self.nodes / self.graphs

    @property
    def mean_degree(self) -> float:
        return 2 * self.edges / self.nodes

    @property
    def subtrees_recur(self) -> bool:
        """Labelled nodes with few neighbours, as in molecules, have the same small surroundings in many graphs."""
        return self.labels > 1 and self.mean_degree <= 3 and not self.named_nodes


@dataclass(frozen=True, eq=False)
class Dataset:
    """Immutable. Labels and classes are names ("C", "mutagen") wherever their codes are documented.

    Either every graph has attributes, weights, direction or edge attributes, or none has.
    """

    name: str
    graphs: Sequence[Graph]  # those of a stored dataset are `Columns`
    targets: Array  # a row for each graph, which `target` reads; for classes, (B,) int64 indices into class_names
    class_names: tuple[str, ...]  # or the columns of labels or numbers
    node_kind: NodeKind
    about: str = ""
    label_codes: Mapping[str, str] = field(default_factory=dict)  # the source's code -> the label here
    recipe: Recipe = field(default_factory=Recipe)
    groups: tuple[str, ...] | None = None  # graphs of one group stay in one fold under the "group" scheme
    fold_scheme: FoldScheme = "random"  # the default for runs on this dataset
    fold_count: int = FOLDS  # and so is this, where it cross-validates
    split: Array | None = None  # (B,) int8 positions in PARTS, from a split column
    target_kind: Kind = "classes"
    wanted: str | None = None  # the class or label that rankings seek, or for numbers "high" or "low"

    def __len__(self) -> int:
        return len(self.graphs)

    @cached_property
    def columns(self) -> Columns:
        return Columns.of(self.graphs)

    @cached_property
    def target(self) -> Target:
        return KINDS[self.target_kind].of(self.class_names, self.targets, self.wanted)

    @property
    def attribute_names(self) -> tuple[str, ...]:
        return self.recipe.attributes

    @property
    def cleaning(self) -> tuple[str, ...]:
        return self.recipe.cleaning

    @cached_property
    def node_names(self) -> tuple[str, ...]:
        """The nodes that the graphs share, such as brain regions, as `Graph.node_ids` calls them; or else none.

        A graph must have half of the names on average. Any graphs share numbers, so of those it must have nearly all.
        """
        if self.node_kind.endswith("atoms") or any(self.columns.smiles):
            return ()
        sizes = self.columns.nodes
        if "ids" not in self.columns.parts:
            return self.graphs[0].node_ids if sizes.min() == sizes.max() else ()
        names = tuple(dict.fromkeys(name for graph in self.graphs for name in graph.node_ids))
        numbered = len({re.sub(r"\d+", "", name) for name in names}) == 1
        return names if sizes.sum() >= (0.95 if numbered else 0.5) * len(names) * len(self) else ()

    @cached_property
    def statistics(self) -> Statistics:
        columns = self.columns
        heaviest = (columns.nodes * columns.edges).argmax()
        return Statistics(
            graphs=len(self),
            class_counts=self.target.counts(self.targets),
            nodes=int(columns.nodes.sum()),
            edges=int(columns.edges.sum()),
            max_nodes=int(columns.nodes.max()),
            labels=len(columns.vocabulary("labels")),
            attributes=columns.width("attributes"),
            molecules=None not in columns.smiles and bool(columns.has("atoms").all()),
            hydrogens=self.node_kind == "all atoms",
            target_kind=self.target_kind,
            weighted="weights" in columns.parts,
            directed="arcs" in columns.parts,
            stereo="stereo" in columns.parts,
            edge_labels=len(columns.vocabulary("edge_labels")),
            edge_attributes=columns.width("edge_attributes"),
            named_nodes=len(self.node_names),
            heaviest=(int(columns.nodes[heaviest]), int(columns.edges[heaviest])),
        )
