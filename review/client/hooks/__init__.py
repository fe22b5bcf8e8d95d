"""The parts of `corrigenda hook`, which must start fast: import little here."""
