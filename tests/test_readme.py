"""The examples in each README run as written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from seqmatch.cli.main import command

ROOT = Path(__file__).parents[1]
READMES = sorted(ROOT.glob("README*.md"))
SCORE = re.compile(r"\b[01]\.\d\d\b")


@pytest.fixture(params=READMES, ids=lambda path: path.name)
def blocks(request, tmp_path, monkeypatch):
    """A README's fenced blocks as (language, text), in a folder that has only the samples."""
    shutil.copytree(ROOT / "corpora" / "samples", tmp_path / "corpora" / "samples")
    monkeypatch.chdir(tmp_path)
    return re.findall(r"^```(\w*)\n(.*?)^```", request.param.read_text("utf-8"), re.M | re.S)


def commands(block):
    """The arguments of each `seqmatch` command in a shell block."""
    lines = block.replace("\\\n", " ").replace(" && ", "\n").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("seqmatch ")]


def run(arguments):
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    assert result.exit_code == 0, (arguments, result.output)
    return result.stdout


def test_the_first_command_prints_what_is_shown(blocks):
    (_, shell), (_, shown) = blocks[:2]
    (arguments,) = commands(shell)
    printed = run(arguments)
    assert SCORE.sub("#", printed).strip() == SCORE.sub("#", shown).strip()
    # Retraining may move a score a little.
    scores = [[*map(float, SCORE.findall(text))] for text in (printed, shown)]
    assert scores[0] == pytest.approx(scores[1], abs=0.05)


def test_every_command_runs(blocks):
    lines = [line for language, text in blocks if language == "sh" for line in commands(text)]
    assert {"tag", "parse", "match"} <= {arguments[0] for arguments in lines}
    for arguments in lines:
        printed = run(arguments)
        if "--output" in arguments:
            assert Path(arguments[arguments.index("--output") + 1]).exists()
        else:
            assert printed.strip()


def test_the_python_runs_and_its_own_assertions_hold(blocks):
    sources = [text for language, text in blocks if language == "python"]
    assert sources
    names = {}
    for source in sources:
        exec(source, names)


@pytest.mark.parametrize("page", [*READMES, *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.S)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
