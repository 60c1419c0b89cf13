"""The TU collection: what is known of its sets, and where their zips come from."""

import os
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from capsmodel.data.dataset import Dataset
from capsmodel.data.elements import labels_of, node_kind
from capsmodel.data.readers import tu
from capsmodel.data.readers.archive import natural_order, open_archive
from capsmodel.errors import InputError

URL = "https://www.chrsmrrs.com/graphkerneldatasets"  # where torch-geometric's TUDataset gets them


@dataclass(frozen=True)
class Known:
    about: str
    classes: Mapping[str, str] = field(default_factory=dict)  # code -> name, where the zip does not say


_CUSTOM = "Class names follow custom: the archive does not document its class codes."
_CARCINOGENS = {"-1": "non-carcinogenic", "1": "carcinogenic"}
_PTC = {"FM": "female mice", "FR": "female rats", "MM": "male mice", "MR": "male rats"}
KNOWN = {
    "MUTAG": Known(
        f"188 nitro compounds, by mutagenic effect on a bacterium. {_CUSTOM}", {"-1": "non-mutagenic", "1": "mutagenic"}
    ),
    **{f"PTC_{k}": Known(f"Compounds by carcinogenicity in {who}. {_CUSTOM}", _CARCINOGENS) for k, who in _PTC.items()},
    "Mutagenicity": Known("4,337 molecules with their hydrogens, by mutagenicity. NO2 and NH2 groups are marked."),
    "NCI1": Known("4,110 compounds screened against lung cancer cells. The codes are undocumented."),
    "NCI109": Known("4,127 compounds screened against ovarian cancer cells. The codes are undocumented."),
    "PROTEINS": Known("1,113 proteins as helices, sheets and turns: enzymes or not. The codes are undocumented."),
    "ENZYMES": Known("600 enzymes of the six top-level EC classes. The codes are undocumented."),
    "DD": Known(
        "1,178 proteins as amino acids. Class names follow the published counts; node codes are undocumented.",
        {"1": "enzyme", "2": "non-enzyme"},
    ),
    "IMDB-BINARY": Known("1,000 networks of co-stars in action or romance films. The codes are undocumented."),
    "IMDB-MULTI": Known("1,500 networks of co-stars in three film genres. The codes are undocumented."),
    "COLLAB": Known("5,000 networks of co-authors in three fields of physics. The codes are undocumented."),
    "REDDIT-BINARY": Known("2,000 threads, of questions and answers or of discussion. The codes are undocumented."),
    "REDDIT-MULTI-5K": Known("Threads from five forums."),
    "REDDIT-MULTI-12K": Known("Threads from eleven forums."),
}
OTHER = Known("A set in the layout of the TU collection.")


def local_zips(folders: Sequence[Path]) -> dict[str, Path]:
    return {file.stem: file for folder in reversed(folders) for file in sorted(folder.glob("*.zip"))}


def download(name: str, folders: Sequence[Path]) -> Path:
    """Into the last folder, from the collection's site or the address in `CAPSMODEL_MIRROR`, which may be "off"."""
    import pooch

    def fetch(url: str, partial: str, _: Any) -> None:
        """Pooch keeps the file only if this returns."""
        pooch.HTTPDownloader(timeout=(3, 30), chunk_size=2**16)(url, partial, None)
        with zipfile.ZipFile(partial) as zipped:
            if zipped.testzip() is not None:
                raise zipfile.BadZipFile

    pooch.get_logger().setLevel("WARNING")
    mirror = os.environ.get("CAPSMODEL_MIRROR") or URL
    url = f"{URL if mirror == 'off' else mirror.rstrip('/')}/{name}.zip"
    advice = f"Get {url} and put it in {folders[0]}"
    if mirror == "off":
        raise InputError(f"There is no dataset {name!r} here, and downloads are off. {advice}")
    try:
        return Path(pooch.retrieve(url, None, f"{name}.zip", folders[-1], downloader=fetch))
    except zipfile.BadZipFile as error:
        raise InputError(f"The download of {name} was a web page or a damaged file, not a zip. {advice}") from error
    except OSError as error:  # which every error of requests is
        if getattr(getattr(error, "response", None), "status_code", None) == 404:
            raise InputError(f"There is no dataset {name!r}, here or in the TU collection.") from error
        cause = error.strerror or "the network is offline or the transfer was cut short"
        raise InputError(
            f"There is no dataset {name!r} here, and it could not be downloaded: {cause}. {advice}"
        ) from error


def read(name: str, file: Path) -> Dataset:
    try:
        with open_archive(file) as archive:
            if not tu.is_tu(archive):
                raise InputError("The zip holds no TU set. Add other layouts with `capsmodel datasets add`.")
            reading = tu.read(archive)
        if reading.problems or "class" not in reading.records[0].fields:
            raise InputError(reading.problems[0] if reading.problems else "Its graphs have no classes.")
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    known, codes = KNOWN.get(name, OTHER), [record.fields["class"] for record in reading.records]
    order = {code: index for index, code in enumerate(sorted(set(codes), key=natural_order))}
    return Dataset(
        name,
        reading.graphs,
        np.array([order[code] for code in codes], np.int64),
        tuple(known.classes.get(code, f"class {code}" if code.lstrip("-").isdigit() else code) for code in order),
        node_kind(labels_of(reading.graphs)),
        known.about,
        reading.label_codes,
        replace(reading.recipe, attributes=reading.attribute_names),
    )
