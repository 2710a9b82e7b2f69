import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["models"]])
def test_a_full_disk_under_standard_output_is_one_line(arguments):
    with Path("/dev/full").open("wb") as full:
        line = [sys.executable, "-m", "seqmatch", *arguments]
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "seqmatch: error: No space left on device\n")
