"""Packs the build as a wheel and an archive: pack.py FOLDER PYTHON..."""

import re
import shutil
import sys
from pathlib import Path

from bundle import bundle
from origins import from_conda, from_debian, write_licences
from tools import HERE, SOURCE, STRIP, TOP, TREE, Refusal, run

PLATFORM = "manylinux_2_28_x86_64"
FONTS = (
    "opentype/inter/Inter-Regular.otf",
    "opentype/inter/Inter-SemiBold.otf",
    "truetype/dejavu/DejaVuSansMono.ttf",
)
# Headers and static libraries leave no trace for bundle() to follow.
IN_ENGINE = {
    *map(from_conda, ("ffnvcodec-headers", "libstdcxx", "rapidjson")),
    *map(from_debian, ("libhwy-dev", "libstb-dev", "python3-glad")),
}
IN_BINDING = set(map(from_conda, ("dlpack", "pybind11")))
IN_COMMAND = {
    *map(from_conda, ("cli11", "glm")),
    *map(from_debian, ("fonts-dejavu-core", "fonts-inter", "libimgui-dev")),
}


def stripped(source: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    run(STRIP, "--strip-unneeded", "-o", folder / source.name, source)
    return folder / source.name


def make_archive(stage: Path, version: str) -> Path:
    root = stage / f"texelscope-{version}-x86_64"
    run("cmake", "--install", TREE, "--strip", "--prefix", root)
    programs = [
        root / "bin/texelscope",
        root / f"lib/libtexelscope.so.{version}",
        *root.glob("lib/texelscope/*.so"),
    ]
    packages = bundle(programs, root / "lib/texelscope/bundled", {})
    write_licences(
        packages | IN_ENGINE | IN_COMMAND,
        root / "share/doc/texelscope/licences",
    )
    fonts = root / "share/texelscope/fonts"
    fonts.mkdir(parents=True)
    for file in (
        HERE / "fonts.conf",
        *(Path("/usr/share/fonts", f) for f in FONTS),
    ):
        shutil.copy(file, fonts)
    archive = stage / f"{root.name}.tar.gz"
    run(
        "tar",
        "-C",
        stage,
        "--owner=0",
        "--group=0",
        "--sort=name",
        "-czf",
        archive,
        root.name,
    )
    return archive


def make_wheel(stage: Path, version: str, pythons: list[str]) -> Path:
    """One for all the releases of Python, which share all but the binding."""
    python = (sys.executable, "-m")
    run(
        *python,
        "pip",
        "wheel",
        SOURCE,
        "--wheel-dir",
        stage / "plain",
        "--no-build-isolation",
        "--no-deps",
        "--no-index",
        "-Cwheel.cmake=false",
    )
    run(
        *python, "wheel", "unpack", "--dest", stage, *stage.glob("plain/*.whl")
    )
    root = stage / f"texelscope-{version}"
    releases = [release.replace(".", "") for release in pythons]
    built, libraries = TREE / "python/texelscope", root / "texelscope.libs"
    programs = [
        stripped(
            built / f"_core.cpython-{release}-x86_64-linux-gnu.so",
            root / "texelscope",
        )
        for release in releases
    ] + [
        stripped(module, libraries / "modules")
        for module in TREE.glob(f"modules/*-{version}.so")
    ]
    engine = {
        path.name: stripped(path, stage)
        for path in TREE.glob("libtexelscope.so.*")
    }
    packages = bundle(programs, libraries, engine)

    record = root / f"texelscope-{version}.dist-info"
    write_licences(
        packages | IN_ENGINE | IN_BINDING, record / "licenses/bundled"
    )
    (record / "WHEEL").write_text(
        "Wheel-Version: 1.0\nGenerator: texelscope\nRoot-Is-Purelib: false\n"
        + "".join(
            f"Tag: cp{a}-cp{b}-{PLATFORM}\n"
            for a in releases
            for b in releases
        )
    )
    run(*python, "wheel", "pack", "--dest-dir", stage, root)
    (wheel,) = stage.glob("*.whl")

    verdict = " ".join(run(*python, "auditwheel", "show", wheel).split())
    glibc = re.search(
        r'consistent with the following platform tag: "manylinux_2_(\d+)',
        verdict,
    )
    if not glibc or int(glibc[1]) > 28:
        raise Refusal(f"the wheel is not {PLATFORM}: {verdict}")
    return wheel


def main(output: str, *pythons: str) -> None:
    stage = TOP / "stage"
    shutil.rmtree(stage, ignore_errors=True)
    version = run(TREE / "texelscope", "--version").split()[-1]
    for made in (
        make_archive(stage, version),
        make_wheel(stage, version, list(pythons)),
    ):
        print(
            f"{shutil.copy(made, output)}, {made.stat().st_size // 10**6} MB"
        )


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Refusal as refusal:
        sys.exit(f"scripts/package: {refusal}")
