import os
import signal

from review.installation.home import written_whole


def test_a_killed_writers_draft_goes_with_the_next_write_and_a_live_ones_stays(tmp_path):
    if not (child := os.fork()):
        with written_whole(tmp_path / "monday.backup") as draft:
            draft.write_text("half")
            os.kill(os.getpid(), signal.SIGKILL)
    os.waitpid(child, 0)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["half"]

    with written_whole(tmp_path / "tuesday.backup") as slow:
        slow.write_text("slow")
        with written_whole(tmp_path / "wednesday.backup") as quick:
            quick.write_text("quick")
    assert sorted(file.read_text() for file in tmp_path.iterdir()) == ["quick", "slow"]
