import pytest

from review.web.paging import Pager


@pytest.mark.parametrize(
    ("parameter", "value", "rows", "previous", "following"),
    [
        ("page", "", [0, 1], None, "2"),
        ("page", "0", [0, 1], None, "2"),
        ("page", "2", [2, 3], "1", "3"),
        ("page", "99", [4], "2", None),
        ("offset", "x", [0, 1], None, "2"),
        ("offset", "1", [1, 2], "0", "3"),
        ("start", "3", [3, 4], "1", None),
    ],
)
def test_links_keep_the_filters_and_the_parameter(rf, parameter, value, rows, previous, following):
    pager = Pager(rf.get("/", {"q": "a&b", parameter: value}), parameter, 2)

    shown = pager.showing(pager.portion.of_counted(range(5)))

    assert shown["page"] == rows
    for link, start in (("previous_page", previous), ("next_page", following)):
        assert (shown[link] or None) == (start and f"?q=a%26b&{parameter}={start}")
