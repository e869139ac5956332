"""Lets code from a new GCC run on the C++ runtime of an old system.

A second libstdc++ in a process shares some of the first's state, and can hide
a newer one from PyTorch or the GL driver. So the system's is used, and one
small library supplies the functions that the oldest system lacks.
"""

import struct
from pathlib import Path

from elftools.elf.elffile import ELFFile

from tools import CXX, HERE, OLDEST, run

RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1")
NEED, AUXILIARY = struct.Struct("<HHIII"), struct.Struct("<IHHII")
UNVERSIONED = struct.pack("<H", 1)


def oldest_versions() -> set[str]:
    versions: set[str] = set()
    for name in RUNTIME:
        with open(OLDEST / "lib" / name, "rb") as file:
            defined = ELFFile(file).get_section_by_name(".gnu.version_d")
            versions |= {
                next(names).name for _, names in defined.iter_versions()
            }
    return versions


def forget_newer_versions(path: Path, known: set[str]) -> set[str]:
    """Returns the symbols that had those versions, and now accept any.

    patchelf clears a symbol's version, but leaves the file's demand for it.
    """
    with open(path, "r+b") as file:
        elf = ELFFile(file)
        needs = elf.get_section_by_name(".gnu.version_r")
        if needs is None:
            return set()
        kept, dropped = [], set()
        for need, versions in needs.iter_versions():
            old = []
            for version in versions:
                if need.name in RUNTIME and version.name not in known:
                    dropped.add(version["vna_other"])
                else:
                    old.append(version.entry)
            if old:
                kept.append((need["vn_file"], old))
        if not dropped:
            return set()

        table = b""
        for at, (name, old) in enumerate(kept, 1):
            size = NEED.size + len(old) * AUXILIARY.size
            table += NEED.pack(
                1, len(old), name, NEED.size, size * (at < len(kept))
            )
            for each in old:
                following = AUXILIARY.size * (each is not old[-1])
                table += AUXILIARY.pack(
                    each.vna_hash,
                    each.vna_flags,
                    each.vna_other,
                    each.vna_name,
                    following,
                )
        edits = {needs["sh_offset"]: table.ljust(needs["sh_size"], b"\0")}

        # Its length is in the section's sh_info, and in the dynamic section.
        header = (
            elf["e_shoff"]
            + elf.get_section_index(needs.name) * elf["e_shentsize"]
        )
        edits[header + 44] = struct.pack("<I", len(kept))
        dynamic = elf.get_section_by_name(".dynamic")
        at = [tag["d_tag"] for tag in dynamic.iter_tags()].index(
            "DT_VERNEEDNUM"
        )
        edits[dynamic["sh_offset"] + 16 * at + 8] = struct.pack(
            "<Q", len(kept)
        )

        symbols = set()
        indices = elf.get_section_by_name(".gnu.version")
        for at, (index,) in enumerate(
            struct.iter_unpack("<H", indices.data())
        ):
            if index in dropped:
                symbols.add(indices.get_symbol(at).name)
                edits[indices["sh_offset"] + 2 * at] = UNVERSIONED

        for offset, data in edits.items():
            file.seek(offset)
            file.write(data)
    return symbols


def link_supplement(path: Path, symbols: set[str]) -> None:
    exports = path.with_suffix(".map")
    exports.write_text(
        f"{{ global: {'; '.join(sorted(symbols))}; local: *; }};"
    )
    # The old runtime comes first, so the archives give only what it lacks.
    run(
        CXX,
        "-O2",
        "-s",
        "-fPIC",
        "-shared",
        "-nodefaultlibs",
        "-o",
        path,
        HERE / "supplement.cpp",
        f"-Wl,--no-undefined,--gc-sections,--version-script={exports}",
        *(f"-Wl,--undefined={symbol}" for symbol in sorted(symbols)),
        *(OLDEST / "lib" / name for name in RUNTIME),
        "-l:libstdc++.a",
        "-lgcc",
        "-lm",
        "-lpthread",
        "-lc",
    )
    exports.unlink()
