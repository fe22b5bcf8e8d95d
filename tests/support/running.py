"""How pytest itself runs. It is loaded before any other plugin."""

import gc
import sys

import pytest

# Container images often turn bytecode off, and compiling the libraries takes ten seconds a run.
sys.dont_write_bytecode = False
# By default the collector walks everything that is imported, again and again.
gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """The whole suite uses every core. Chosen files run in one process, unless `-n N` is given."""
    return 0 if config.args_source is pytest.Config.ArgsSource.ARGS else None
