"""Runs a page's code blocks in order, as a reader would, against a live service.

`sh` blocks share one shell's variables and `python` blocks one namespace. A `text` block straight after either is what
it must print, where `...` stands for anything. `<!-- not run -->` on the line before a block leaves it out.
"""

import io
import os
import re
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from markdown_it import MarkdownIt

from swarmcast import Client

DOCUMENTED_URL = re.compile(r"(http://)?(127\.0\.0\.1|localhost):8000")
LANGUAGES = {"sh": "sh", "bash": "sh", "shell": "sh", "python": "python"}


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    code: str
    expected: str | None


@dataclass
class Reader:
    """What following a page has left: files, Python's variables, and each block's output."""

    folder: Path
    url: str
    variables: dict = field(default_factory=dict)
    outputs: dict = field(default_factory=dict)

    def follow(self, page):
        blocks = blocks_of(page.read_text())
        assert blocks, f"{page.name} has no block to run"
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        try:
            with chdir(self.folder), patch.dict(os.environ, SWARMCAST_URL=self.url, PATH=path, no_proxy="127.0.0.1"):
                for block in blocks:
                    self._run(block, f"{page.name}:{block.line}")
        finally:
            for value in self.variables.values():
                if isinstance(value, Client):
                    value.close()
        return self

    def output_of(self, fragment):
        """What the one block that holds this text printed."""
        [output] = [output for block, output in self.outputs.items() if fragment in block.code]
        return output

    def _run(self, block, place):
        code = DOCUMENTED_URL.sub(self.url, block.code)
        output = self._run_shell(code, place) if block.language == "sh" else self._run_python(code, place)
        assert block.expected is None or matches(block.expected, output), f"{place} printed:\n{output}"
        self.outputs[block] = output

    def _run_shell(self, code, place):
        # Without --fail, curl would pass off a refusal as success.
        prelude = 'set -aeo pipefail; curl() { command curl --fail "$@"; }; touch .shell; . ./.shell'
        script = f"{prelude}\n{code}\nexport -p > .shell"
        done = subprocess.run(["bash", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, f"{place} ended with {done.returncode}:\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def _run_python(self, code, place):
        with redirect_stdout(io.StringIO()) as output:
            exec(compile(code, place, "exec"), self.variables)
        return output.getvalue()


def blocks_of(markdown):
    tokens = MarkdownIt().parse(markdown)
    return [
        Block(
            line=token.map[0] + 1,
            language=LANGUAGES[token.info],
            code=token.content,
            expected=after.content if after and after.type == "fence" and after.info == "text" else None,
        )
        for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False)
        if token.type == "fence" and token.info in LANGUAGES and not (before and "<!-- not run" in before.content)
    ]


def matches(expected, output):
    """Spacing does not count."""
    pattern = ".*".join(re.escape("".join(part.split())) for part in expected.split("..."))
    return re.fullmatch(pattern, "".join(output.split())) is not None
