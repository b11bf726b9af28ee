"""`python -m pmlexact` is the `pmlexact` command."""

from pmlexact.cli.main import main

if __name__ == "__main__":
    main()
