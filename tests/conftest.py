from pathlib import Path

from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.support.server",
    "tests.support.database",
    "tests.support.shared",
    *(
        f"tests.fixtures.{module.stem}"
        for module in sorted(Path(__file__).with_name("fixtures").glob("[!_]*.py"))
    ),
]

# These start and kill servers and browsers. They run when they are named, as .ci/run does.
collect_ignore = ["browser", "drills"]

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")
