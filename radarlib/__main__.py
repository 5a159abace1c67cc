"""`python -m radarlib` is the `radarlib` command."""

from radarlib.cli import main

raise SystemExit(main())
