"""What a run is, as `run.json` says it."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, model_validator

from capsmodel.data import targets
from capsmodel.data.dataset import FoldScheme
from capsmodel.data.targets import Target
from capsmodel.store import format1, provenance
from capsmodel.training.method import Family

FORMAT = 2
MAX_FOLDS = 10_000
MAX_NAME = 80
ID_PATTERN = r"[a-z0-9][a-z0-9-]{0,79}"
Device: TypeAlias = Literal["auto", "cpu", "cuda"]


class Manifest(BaseModel):
    """A run's folds are its splits, once for each repeat: with ten splits, fold 10 is fold 0 with the next seed."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1, 2]
    id: str = Field(pattern=f"^{ID_PATTERN}$")
    name: str | None = Field(None, max_length=MAX_NAME)  # the user's, and the one field that may change
    created: AwareDatetime
    method: str
    title: str  # the method's
    family: Family
    preset: str
    settings: dict[str, bool | int | float | str | None]
    changed: tuple[str, ...]  # the settings that differ from the preset
    seed: int
    repeats: int = Field(1, ge=1)
    device: Device = "auto"  # as asked for; a fold's summary says what it got
    dataset_name: str
    dataset_hash: str = Field(pattern="^[0-9a-f]{32}$")
    graphs: int
    # With the run's metric.
    target: Annotated[Target, PlainValidator(targets.from_json), PlainSerializer(lambda target: target.to_json())]
    class_counts: tuple[int, ...]  # for labels and numbers, the graphs with a value in each column
    scheme: FoldScheme | Literal["given"]  # "given": the folds came from a file or a caller
    scheme_folds: int  # how many folds the scheme made; the run may have only the first of them
    split_seed: int
    fold_keys: tuple[str, ...] = Field(min_length=1, max_length=MAX_FOLDS)  # equal where two runs' folds pair
    code: str
    versions: dict[str, str]
    plugin: str | None  # the name of the file that defined the method
    plugin_hash: str | None

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, stored: dict[str, Any]) -> dict[str, Any]:
        return format1.manifest(stored) if stored["format"] == 1 and "target" not in stored else stored

    @model_validator(mode="after")
    def _repeats_are_whole(self) -> Self:
        if self.repeats > self.fold_count or self.split_keys * self.repeats != self.fold_keys:
            raise ValueError("The repeats are not on the same folds.")
        return self

    @property
    def has_capsules(self) -> bool:
        return self.family == "capsules"

    @property
    def is_network(self) -> bool:
        """Only networks use a card."""
        return self.family in ("capsules", "network")

    @property
    def has_weights(self) -> bool:
        """Format 1 kept those of capsule models only."""
        return self.format > 1 or self.has_capsules

    @property
    def metric(self) -> str:
        """The name of what chose epochs and settings, and heads the results. `target.metric` is the thing itself."""
        return self.target.metric.flag

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.target.names

    @property
    def rare(self) -> int | None:
        return self.target.rare

    @property
    def overrides(self) -> dict[str, Any]:
        return {name: value for name, value in self.settings.items() if name in self.changed}

    @property
    def variant(self) -> str:
        """Equal for runs that differ in seeds and folds at most, and so may be pooled."""
        return provenance.digest(self.method, self.settings, self.metric, self.code, self.plugin_hash)

    @property
    def fold_count(self) -> int:
        """How many folds the run has once it is finished, over all repeats."""
        return len(self.fold_keys)

    @property
    def split_keys(self) -> tuple[str, ...]:
        return self.fold_keys[: self.fold_count // self.repeats]

    def seed_of(self, fold: int) -> int:
        """The seed of a run without repeats that gives the same result on this fold's graphs."""
        return self.seed + (fold // len(self.split_keys) if fold < self.fold_count else 0)
