"""Holds the manual's tables to what the command declares, and its links.

With TEXELSCOPE_UPDATE_DOCS=1 a stale table is rewritten.
"""

import os
import re
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

import pytest

from support import BUILD, SOURCE

pytestmark = pytest.mark.skipif(
    not (SOURCE / "docs").exists() or not (BUILD / "texelscope").exists(),
    reason="there is no checkout, or no command",
)

Row = tuple[str, ...]

# Each heading's options are those in the paragraphs of a command's help
# that start with these flags.
SHARED = {
    "Inputs": ("measure", ["--list"]),
    "Regions": ("measure", ["--regions"]),
    "Processing": ("measure", ["--filter", "--projection"]),
    "Tables": ("measure", ["--output", "--columns", "--background"]),
    "Images": ("fill", ["--output"]),
    "Devices and timing": ("measure", ["--device"]),
}
INEXACT = " (devices may round it differently)"


def printed(*words: str) -> str:
    return subprocess.check_output([BUILD / "texelscope", *words], text=True)


def prose(text: str) -> str:
    """A help text as Markdown, with what a user would type as code."""
    typed = (
        r"'([\w*][^']*)'(?!\w)|--?[a-z][a-z-]*|\w+(?:,\w+){2,}"
        r"|\w+:[\w=,]*\w|NAME\[\S+\]|\.[a-z]{3,7}\b"
    )
    return re.sub(
        rf"(?<![\w'])(?:{typed})",
        lambda match: f"`{match[1] or match[0]}`",
        " ".join(text.split()),
    ).replace("|", r"\|")


def table(header: Row, rows: Iterable[Row]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "".join(
        "|" + "".join(f" {cell} |" if cell else " |" for cell in line) + "\n"
        for line in lines
    )


def options_in(paragraph: str) -> list[Row]:
    option = r"^  ((?:-\w, )?--[\w-]+(?: \S+)?)\s+(.*(?:\n {4}.*)*)"
    return [
        (f"`{form}`", prose(meaning))
        for form, meaning in re.findall(option, paragraph, re.M)
    ]


def shared_options(command: str, flags: list[str]) -> list[Row]:
    paragraphs = printed(command, "--help").split("\n\n")
    groups = {}
    for paragraph in paragraphs[2:-1]:
        groups[re.findall(r"--[\w-]+", paragraph)[0]] = options_in(paragraph)
    return [row for flag in flags for row in groups[flag]]


def commands() -> str:
    shared = {title: shared_options(*SHARED[title]) for title in SHARED}
    known = {row for rows in shared.values() for row in rows}
    text = ""
    for name in re.findall(r"^  ([a-z]+)  ", printed("--help"), re.M):
        usage, about, rest = printed(name, "--help").split("\n\n", 2)
        usage = usage.removeprefix("Usage: texelscope ")
        text += f"## {name}\n\n`{usage.removesuffix(' [OPTION...]')}`\n\n"
        text += prose(about) + "\n\n"
        if own := [row for row in options_in(rest) if row not in known]:
            text += table(("option", "meaning"), own) + "\n"
    text += "## Shared options\n"
    for title, rows in shared.items():
        text += f"\n### {title}\n\n" + table(("option", "meaning"), rows)
    return text


def entries(listing: str) -> list[tuple[str, str, list[Row]]]:
    """Each has a name, a summary, and its parameters' names and meanings."""
    found = []
    for entry in re.findall(r"^\S.*\n(?:  .*\n)*", listing, re.M):
        (name, summary), *keys = (
            line.split(None, 1) for line in entry.splitlines()
        )
        found.append(
            (name, summary, [(f"`{key}`", briefly(why)) for key, why in keys])
        )
    return found


def briefly(meaning: str) -> str:
    """With its choices or its default, and without its range."""
    meaning = re.sub(r" \([-\de.]+ to \d+\)$", "", meaning)
    meaning = re.sub(r"\((?:[-\de.]+ to \d+, )?default ", "(", meaning)
    return prose(re.sub(r", default \w+\)$", ")", meaning))


def catalogue(kind: str, listing: str) -> str:
    rows = [
        (
            f"`{name}`" + (" ±" if summary.endswith(INEXACT) else ""),
            prose(summary.removesuffix(INEXACT)),
            "<br>".join(": ".join(key) for key in keys),
        )
        for name, summary, keys in entries(listing)
    ]
    return table((kind, "meaning", "keys"), rows)


def finders() -> str:
    return catalogue("method", printed("finders").split("Each also")[0])


def finder_keys() -> str:
    return table(("key", "meaning"), entries(printed("finders"))[-1][2])


def columns() -> str:
    listed = entries(printed("columns"))
    rows = [(f"`{name}`", prose(meaning)) for name, meaning, _ in listed]
    return table(("column", "meaning"), rows)


def filters() -> str:
    return catalogue("filter", printed("filters"))


@pytest.mark.parametrize(
    ("page", "make"),
    [
        ("commands.md", commands),
        ("filters.md", filters),
        ("objects.md", finders),
        ("objects.md", finder_keys),
        ("figures.md", columns),
    ],
)
def test_a_generated_part_is_fresh(page: str, make: Callable[[], str]) -> None:
    path = SOURCE / "docs" / page
    start, end = f"<!-- generated: {make.__name__} -->\n", "<!-- end -->\n"
    before, rest = path.read_text().split(start)
    wanted = f"{before}{start}{make()}{end}{rest.split(end, 1)[1]}"
    if "TEXELSCOPE_UPDATE_DOCS" in os.environ:
        path.write_text(wanted)
    assert path.read_text() == wanted, "TEXELSCOPE_UPDATE_DOCS=1 rewrites it"


def without_code(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", without_code(page), re.M)
    return [
        re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        for heading in headings
    ]


def test_every_link_leads_somewhere() -> None:
    local = re.compile(r"\]\(([^):#]*)#?([^):]*)\)")
    links = [
        (page, *link)
        for page in [*SOURCE.glob("*.md"), *SOURCE.glob("docs/**/*.md")]
        for link in local.findall(without_code(page))
    ]
    assert len(links) > 100
    broken = []
    for page, file, anchor in links:
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.name}: {file}#{anchor}")
    assert not broken
