"""`python -m hedgerow`."""

from hedgerow.cli import main

if __name__ == "__main__":
    main(prog_name="hedgerow")
