"""The packages that bundled files come from, and their licences."""

import ctypes
import json
import re
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from license_expression import AND, OR, Licensing

from tools import DEBIAN, ENV, LEAN, Refusal, run

# As SPDX or Debian spells them. The LGPL's libraries stay replaceable.
PERMITTED = {
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "Expat",
    "FTL",
    "HPND",
    "IJG",
    "MIT",
    "OFL-1.1",
    "Zlib",
    "bitstream-vera",
    "blessing",
    "boost",
    "bzip2-1.0.6",
    "public-domain",
    "zlib-acknowledgement",
    "GPL-3.0-only WITH GCC-exception-3.1",
    "LGPL-2.0-only",
    "LGPL-2.0-or-later",
    "LGPL-2.1-only",
    "LGPL-2.1-or-later",
}
COMMON_TEXTS = Path("/usr/share/common-licenses")
PREFACE = """\
texelscope carries the software below. Each has its licence in its folder.
The folder of one under the LGPL also has its recipe, which names its source
and holds its patches. You may replace it with your own build, under its name.
This software is based in part on the work of the Independent JPEG Group, and
of the FreeType Team.
"""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    texts: tuple[Path, ...]
    recipe: Path | None = None


@cache
def records(environment: Path) -> dict[str, Any]:
    found = (
        json.loads(p.read_text())
        for p in environment.glob("conda-meta/*.json")
    )
    return {record["name"]: record for record in found}


def from_conda(name: str, environment: Path = ENV) -> Package:
    record = records(environment)[name]
    # FreeType's texts are in its package of headers.
    holder = (
        records(environment)["freetype"] if name == "libfreetype6" else record
    )
    unpacked = Path(holder["extracted_package_dir"])
    texts = (
        *unpacked.glob("info/licenses/*"),
        *unpacked.glob("share/licenses/*"),
    )
    version = f"{record['version']} (conda-forge's {record['build']})"
    recipe = Path(record["extracted_package_dir"], "info/recipe")
    return Package(name, version, record.get("license", "none"), texts, recipe)


def from_debian(name: str) -> Package:
    text = Path("/usr/share/doc", name, "copyright")
    main = re.search(
        r"^Files: \*\n(?:.+\n)*?License: (.+)", text.read_text(), re.M
    )
    version = run("dpkg-query", "-W", "-f", "${Version} (Debian's)", name)
    return Package(name, version, main[1] if main else "none", (text,))


def find_library(name: str) -> tuple[Path, Package]:
    if (DEBIAN / "lib" / name).exists():
        path = (DEBIAN / "lib" / name).resolve()
        return path, from_debian(run("dpkg-query", "-S", path).split(":")[0])
    for environment in (LEAN, ENV):
        inside = f"lib/{(environment / 'lib' / name).resolve().name}"
        for record in records(environment).values():
            if inside in record["files"]:
                # The environment's copy has this machine's folders in it.
                path = Path(record["extracted_package_dir"], inside)
                return path, from_conda(record["name"], environment)
    raise Refusal(f"no package holds {name}")


def is_permitted(terms: Any) -> bool:
    if isinstance(terms, (AND, OR)):
        return (all if isinstance(terms, AND) else any)(
            map(is_permitted, terms.args)
        )
    return str(terms) in PERMITTED


def check(package: Package) -> None:
    if not is_permitted(Licensing().parse(package.licence)):
        raise Refusal(
            f"{package.name} cannot be bundled: it is under {package.licence}"
        )
    # SQLite's blessing asks for nothing.
    if not package.texts and package.licence != "blessing":
        raise Refusal(f"{package.name} comes with no text of its licence")


def ffmpeg_licence() -> str:
    """Its options decide it, and the package's record can be out of step."""
    library = ctypes.CDLL(str(ENV / "lib/libavutil.so"))
    library.avutil_license.restype = ctypes.c_char_p
    stated: str = library.avutil_license().decode()
    if not stated.startswith("LGPL"):
        raise Refusal(f"ffmpeg cannot be bundled: it is under {stated}")
    return stated


def write_licences(packages: set[Package], folder: Path) -> None:
    lines = [PREFACE]
    for package in sorted(packages, key=lambda package: package.name):
        check(package)
        licence = (
            ffmpeg_licence() if package.name == "ffmpeg" else package.licence
        )
        lines.append(f"{package.name} {package.version}: {licence}")
        own = folder / package.name
        own.mkdir(parents=True)
        for text in package.texts:
            (shutil.copytree if text.is_dir() else shutil.copy)(
                text, own / text.name
            )
        if package.recipe and "LGPL" in licence:
            shutil.copytree(package.recipe, own / "recipe")
    # Other texts refer to these.
    for name in ("Apache-2.0", "GPL-3"):
        shutil.copy(COMMON_TEXTS / name, folder)
    (folder / "README").write_text("\n".join(lines) + "\n")
