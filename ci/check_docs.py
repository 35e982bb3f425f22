"""Checks that the manual's code is quoted from examples/, and that its links lead somewhere.

Usage: python3 ci/check_docs.py

A snippet must stand in one file, apart from indentation and blank lines. A line that is only
`...` or `// ...` skips any number of that file's lines.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parent.parent
CODE_LANGUAGES = {"c", "cmake", "cpp", "cuda", "glsl", "hlsl"}
ELISIONS = {"...", "// ..."}
MAY_QUOTE_ANY_FILE = {"CONTRIBUTING.md", "docs/architecture.md"}


@dataclass
class Block:
    line: int
    language: str
    lines: list[str] = field(default_factory=list)


def parse(page: Path) -> tuple[list[tuple[int, str]], list[Block]]:
    """Gives the numbered lines of prose, and the fenced blocks."""
    prose: list[tuple[int, str]] = []
    blocks: list[Block] = []
    is_fenced = False
    for number, line in enumerate(page.read_text("utf-8").splitlines(), 1):
        if fence := re.match(r"\s*```+\s*(\w*)", line):
            is_fenced = not is_fenced
            if is_fenced:
                blocks.append(Block(number, fence[1]))
        elif is_fenced:
            blocks[-1].lines.append(line)
        else:
            prose.append((number, line))
    return prose, blocks


def read_sources() -> dict[str, str]:
    """Gives each file's stripped lines, with a newline on both sides of each."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    sources = {}
    for name in subprocess.check_output(command, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file() and not name.endswith(".md"):
            lines = (ROOT / name).read_text("utf-8", errors="replace").splitlines()
            sources[name] = "\n".join(["", *filter(None, map(str.strip, lines)), ""])
    return sources


def is_quoted_from(block: Block, source: str) -> bool:
    start = 0
    run = "\n"
    for line in [*filter(None, map(str.strip, block.lines)), "..."]:
        if line not in ELISIONS:
            run += line + "\n"
            continue
        found = source.find(run, start)
        if found < 0:
            return False
        start, run = found + len(run) - 1, "\n"
    return True


def anchors_of(page: Path) -> set[str]:
    """As GitHub names headings: one that repeats gets -1, -2 and so on."""
    anchors: set[str] = set()
    for _, line in parse(page)[0]:
        if heading := re.match(r"#+ +(.*)", line):
            text = re.sub(r"\]\([^)]*\)", "", heading[1]).strip().lower()
            anchor = name = re.sub(r"[^\w\- ]", "", text).replace(" ", "-")
            repeats = 0
            while anchor in anchors:
                repeats += 1
                anchor = f"{name}-{repeats}"
            anchors.add(anchor)
    return anchors


def broken_links(page: Path, line: str) -> Iterator[str]:
    for link in re.findall(r"\]\(([^)\s]+)[^)]*\)", re.sub(r"`[^`]*`", "", line)):
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield f"the link {link} leads to no file"
        elif anchor and target.suffix == ".md" and anchor not in anchors_of(target):
            yield f"the link {link} leads to no heading"


def faults_of(page: Path, sources: dict[str, str]) -> Iterator[str]:
    name = page.relative_to(ROOT).as_posix()
    folder = "" if name in MAY_QUOTE_ANY_FILE else "examples/"
    origins = [text for path, text in sources.items() if path.startswith(folder)]
    prose, blocks = parse(page)
    for block in blocks:
        if block.language in CODE_LANGUAGES and not any(is_quoted_from(block, s) for s in origins):
            yield f"{name}:{block.line}: no one file in {folder or 'the tree'} holds this snippet"
    for number, line in prose:
        for fault in broken_links(page, line):
            yield f"{name}:{number}: {fault}"


def main() -> int:
    sources = read_sources()
    pages = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    faults = [fault for page in pages for fault in faults_of(page, sources)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
