"""What to colour nodes by: where the model looked, or what each node argued for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from capsmodel.arrays import Array
from capsmodel.plots import palette
from capsmodel.plots.drawing.shading import Shading, Sorting, relative, signed
from capsmodel.plots.targets import arguing
from dashboard import view
from dashboard.components.run_picker import CHANNEL, RUN
from dashboard.queries import channels, patterns
from dashboard.queries.traces import Explained
from dashboard.text import literal

FLAT = 0.2  # a node measure is flat where no node is further than this from the uniform share
_MEAN = "Mean of all channels"
_HUES = (palette.ACCENT, *palette.CLASSES[2:6])  # not those of the first two classes
COLOUR = view.Choice("colour", default="weights")
ATTENTION = view.Choice("attention", default=_MEAN, within=RUN)
FOR = view.Choice("for", default="", within=RUN)


def is_flat(shares: Array) -> bool:
    """`shares` (N, ...) sum to 1 over the nodes."""
    return bool(np.abs(shares * len(shares) - 1).max() <= FLAT)


def weights_shading(title: str, shares: Array, flat: bool) -> Shading:
    """Flat weights get a scale from none to twice the uniform share, on which their noise does not show."""
    return relative(title, shares, 2.0 if flat else None)


def weights_caption(subject: Explained, shares: Array) -> str:
    measure, multiples = subject.trace.measure, shares * len(shares)
    about = f"{literal(measure.about)} 1× is the uniform share."
    if not is_flat(shares):
        return about
    return (
        f"**{literal(measure.name)} is flat here:** every node has between {multiples.min():.2f}× and "
        f"{multiples.max():.2f}×, so it singles out none. Contributions say more. {about}"
    )


@dataclass(frozen=True)
class Looking:
    """The model's node measure in one channel, or averaged."""

    channel: int | None = None

    def shading(self, subject: Explained) -> Shading:
        measure, shares = subject.trace.measure, self._shares(subject)
        title = measure.name if self.channel is None else f"{measure.name}, {measure.channels[self.channel]}"
        return weights_shading(title, shares, is_flat(shares))

    def caption(self, subject: Explained) -> str:
        return weights_caption(subject, self._shares(subject))

    def name(self, subject: Explained) -> str:
        return self.shading(subject).title

    def _shares(self, subject: Explained) -> Array:
        values = subject.trace.measure.values
        return values.mean(axis=1) if self.channel is None else values[:, self.channel]


@dataclass(frozen=True)
class Arguing:
    """Contributions to one score, or to a class's lead over a `rival`."""

    column: int
    rival: int | None = None

    def of(self, parts: Array) -> Array:
        """From (..., K) to (...)."""
        return parts[..., self.column] - (0 if self.rival is None else parts[..., self.rival])

    def shading(self, subject: Explained, parts: Array | None = None) -> Shading:
        """By `parts` (N, K), which are usually the contributions."""
        names, values = subject.target.names, self.of(subject.trace.contributions if parts is None else parts)
        if self.rival is None:
            return arguing(subject.target, values, self.column)
        title = f"For {names[self.rival]} ← → for {names[self.column]}"
        return signed(title, values, palette.class_colour(self.column), palette.class_colour(self.rival))

    def whole(self, subject: Explained) -> str:
        """What the parts add up to."""
        target = subject.target
        if self.rival is not None:
            return f"the lead of {target.names[self.column]} over {target.names[self.rival]}"
        return f"the {'predicted' if target.continuous else 'score for'} {target.names[self.column]}"

    def name(self, subject: Explained) -> str:
        return f"Contributions to {self.whole(subject)}"

    def caption(self, subject: Explained) -> str:
        trace, continuous = subject.trace, subject.target.continuous
        total, rest = float(self.of(trace.contributions).sum()), float(self.of(trace.remainder))
        digits = ".4g" if continuous else ".2f"
        others = "the model's offset" if continuous or trace.patches is None else "the padding"
        summed = (
            f"The nodes ({total:+{digits}}) and {others} ({rest:+{digits}})" if trace.remainder.any() else "The nodes"
        )
        whole = literal(self.whole(subject))
        return f"{summed} sum to **{total + rest:{digits}}**, {whole}. {literal(trace.contributions_about)}"


@dataclass(frozen=True)
class Feeding:
    """The capsule that each node feeds most. `meanings` has what the capsules are named after."""

    meanings: Mapping[str, str]

    def shading(self, subject: Explained) -> Shading:
        feeds, channels = subject.trace.feeds, subject.trace.voting_channels
        names = [f"Capsule {p + 1}" + self.meanings.get(name, "") for p, name in enumerate(channels)]
        best, strengths = feeds.argmax(axis=1), feeds.max(axis=1)
        totals = np.bincount(best, strengths, len(names))
        leading = sorted(p for p in np.argsort(-totals, kind="stable")[: len(_HUES)] if totals[p] > 0)
        colours = {names[p]: hue for p, hue in zip(leading, _HUES, strict=False)}
        limit = float(np.quantile(strengths, 0.8) or strengths.max())
        return Sorting("Strength of feeding", strengths, limit, kinds=[names[p] for p in best], colours=colours)

    def caption(self, subject: Explained) -> str:
        return (
            f"Each node has the colour of the capsule that it feeds most, as strongly as it does so. The {len(_HUES)} "
            "that get most in this graph have a hue, and are named after what feeds them across the dataset."
        )

    def name(self, subject: Explained) -> str:
        return "The capsule that each node feeds"


def colouring_picker(subject: Explained) -> Looking | Arguing | Feeding:
    """One or two controls, for a horizontal container."""
    measure, names = subject.trace.measure, subject.target.names
    kinds = {"weights": measure.name, "contributions": "Contributions", "capsules": "Capsules"}
    if (kind := COLOUR.segmented("Colour nodes by", kinds, label_visibility="collapsed")) == "capsules":
        sources = patterns.sources(subject.run, subject.fold) or {}
        return Feeding({name: f": {own[0].name}" for name, own in sources.items() if own})
    if kind == "weights":
        if len(measure.channels) == 1:
            return Looking()
        chosen = ATTENTION.selectbox("Channel", [_MEAN, *measure.channels], label_visibility="collapsed", width=250)
        return Looking(None if chosen == _MEAN else measure.channels.index(chosen))
    if not subject.target.exclusive:
        return Arguing(*subject.question)
    titles = {"": "Prediction against runner-up"} | {name: f"For or against {name}" for name in names}
    chosen = FOR.selectbox("Class", titles, label_visibility="collapsed", width=250)
    return Arguing(names.index(chosen)) if chosen else Arguing(*subject.question)


def take_attention_from_channel(subject: Explained) -> None:
    """Links may name a channel of the node measure as `channel`, which otherwise names a capsule."""
    if (asked := CHANNEL.asked) in (_MEAN, *subject.trace.measure.channels):
        ATTENTION.set(asked)
        CHANNEL.set(None)
    elif asked is not None:
        CHANNEL.optional(channels.channels(subject.run, subject.fold))
