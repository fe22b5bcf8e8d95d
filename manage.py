#!/usr/bin/env python
"""Runs the same commands as the `corrigenda` script, and Django's own."""

from review.site.cli import main

if __name__ == "__main__":
    main()
