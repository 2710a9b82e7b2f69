"""`python -m seqmatch` is the `seqmatch` command."""

from importlib import import_module

if __name__ == "__main__":
    # By name, because type checkers cannot follow the mapping of cli/ into the package.
    import_module("seqmatch.cli.main").main()
