import tarfile
from pathlib import Path

import pytest

from seqmatch import Index

DATA = Path(__file__).parents[1] / "data"
FAQ = [{"questions": ["怎么退货", "能退吗"], "answer": "七天内可退。"}, "满99元包邮。"]


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """A folder with each kept model unpacked, and an index on one of them. Not to be changed."""
    root = tmp_path_factory.mktemp("saved")
    for path in DATA.glob("*.tar.xz"):
        with tarfile.open(path) as archive:
            archive.extractall(root, filter="data")
    Index.build(FAQ, root / "matcher-1").save(root / "index")
    return root
