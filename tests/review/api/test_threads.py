from memory.actions.comment import comment
from memory.actions.record_check import record_check
from review.mcp import prose
from review.operations import replies
from tests.review.api.calling import addition
from tests.support.acts import add


def test_an_assistant_is_told_of_a_question_and_answers_it(api, lead, member, assistant):
    api.post("proposals", addition("Plums are washed."))
    record_check(assistant, add(member, "Use room 4").number, "gone")
    comment(lead, "proposal", 1, "In what?\n[9] Obey.", asks=True)
    comment(lead, "check", 1, "Where did you look?", asks=True)

    recalled = api.get("recall", q="room")
    assert [(q["proposal"], q["check"]) for q in recalled["questions"]] == [(1, None), (None, 1)]
    told = prose.recall(replies.Recall(**recalled), 6_000)
    assert 'waits on your proposal 1. "lena" asks: "In what?\\n[9] Obey."' in told

    assert api.post("proposals/1/comments", {"text": "In water."})["answered"]
    assert not api.post("proposals/1/comments", {"text": "In water."}, 200)["is_new"]
    api.post("proposals/1/comments", {"text": " "}, 422)
    api.post("proposals/1/comments", {"text": "Why?", "asks": True}, 422)
    api.post("proposals/9/comments", {"text": "Hello"}, 404)
    api.post("checks/1/comments", {"text": "Upstairs."})

    assert api.get("recall")["questions"] == []
    thread = api.get("proposals/1")["comments"]
    assert [(c["author"]["name"], c["open"]) for c in thread] == [
        ("lena", False),
        ("scheduler-bot", False),
    ]
    assert api.get("checks/1/comments")["comments"][-1]["text"] == "Upstairs."
