"""`records PROJECT`: prints all but its readings as JSON. It runs under the older release and the new."""

import json
import sys
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from settlement_gui.storage.project import Project


def plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, np.ndarray):
        return value.astype(str).tolist()  # as text, since NaN does not equal itself
    return str(value)


def main(path: Path) -> None:
    project = Project(path)
    site = project.snapshot()
    records = {
        "pits": list(site.pits.values()),
        "points": list(site.points.values()),
        "works": [entry for pit_id in site.pits for entry in site.log.get(pit_id, ())],
        "control values": sorted(site.control_values, key=lambda value: (value.item, value.pit_id or 0)),
        "strut levels": site.strut_levels,
        "settings": [site.settings],
        "issued forecasts": project.issued_forecasts(),
    }
    json.dump(records, sys.stdout, default=plain)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
