from datetime import date

import pytest

from memory.formats import dates


@pytest.mark.parametrize(
    "text",
    [
        "2021-08-14", "2021‑08‑14", "2021/8/14", "20210814", "2021年8月14日", "14-08-2021",
        "8/14/21", "14.08.2021", "Aug 14th, 2021", "14 août 2021", "14. August 2021", "14-Aug-21",
        "14 de agosto de 2021", "Saturday, August 14, 2021", "2021-08-14T23:30:00-05:00",
        "8/14/2021 2:05 PM", "44422", "1628942400", "1628942400000",
    ],
)  # fmt: skip
def test_a_date_is_read_in_its_usual_forms(text):
    assert dates.parse(text).under(None) == date(2021, 8, 14)


def test_a_month_alone_means_its_first_day():
    assert dates.parse("June, 2025").under(None) == date(2025, 6, 1)


def test_slashes_need_an_order_and_dots_put_the_day_first():
    written = dates.parse("03/04/2024")
    assert [written.under(order) for order in (None, "dmy", "mdy")] == [
        None, date(2024, 4, 3), date(2024, 3, 4),
    ]  # fmt: skip
    assert dates.parse("03.04.2024").under(None) == date(2024, 4, 3)


@pytest.mark.parametrize("text", ["2023-02-30", "13/13/2020", "after 2024-01-01", "1.2.3", "12"])
def test_other_text_is_no_date(text):
    assert dates.parse(text) is None
