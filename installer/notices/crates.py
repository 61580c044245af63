"""The Rust crates inside a wheel, from the CycloneDX bill of materials that it carries."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from installer.notices.texts import Part


def crates_in(info: Path) -> Iterator[Part]:
    """`info` is the wheel's .dist-info folder. A crate that only serves the build is marked as excluded."""
    for path in sorted(info.glob("sboms/*.json")):
        for component in json.loads(path.read_text("utf-8")).get("components", []):
            is_crate = component.get("purl", "").startswith("pkg:cargo/")
            if is_crate and component.get("scope") != "excluded":
                name = f"{component['name']} {component['version']}"
                licence = " AND ".join(entry["expression"] for entry in component["licenses"])
                yield Part(name, licence, _credit(component))


def _credit(crate: dict[str, Any]) -> str:
    """The bill has no copyright lines, and often no authors. So the crate's repository is named too."""
    links = crate.get("externalReferences", [])
    repositories = [link["url"] for link in links if link["type"] == "vcs"]
    return "\n".join([crate.get("author", ""), *repositories]).strip()
