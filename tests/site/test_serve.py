import httpx2


def test_the_app_answers_on_the_test_database(served):
    assert httpx2.get(f"{served}/healthz").text == "ok\n"


def test_serve_starts_from_nothing_and_stops_cleanly(installation):
    installation.start(workers=2)
    assert installation.url in installation.output
    assert installation.stop() == 0
    assert not installation.cluster.is_running()
    assert "Traceback" not in installation.output
