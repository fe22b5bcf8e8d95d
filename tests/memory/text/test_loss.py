import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.text.loss import losses


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("Styling is Tailwind v4.", "We style with Tailwind.", ["v4"]),
        ("Packages are installed by pnpm.", "Packages come from the registry.", ["pnpm"]),
        ("The cache is redis.", "There is a cache.", ["redis"]),
        ("It is built with meson.", "It is built.", ["meson"]),
        ("The timeout is 30 seconds.", "The timeout is 30 minutes.", ["30 seconds"]),
        ("The timeout is 30 seconds.", "The timeout is 30.", ["30 seconds"]),
        ("Keep it at -20.", "Keep it at 20.", ["-20"]),
        ("Ask two reviewers.", "Ask reviewers.", ["two"]),
        ("Coverage is >= 80%.", "Coverage is <= 80%.", [">="]),
        ("Wait at least 2 days.", "Wait 2 days.", ["at least"]),
        ("It starts on 3 May 2025.", "It may start on 3 June 2025.", ["May"]),
        ("We deploy on friday.", "We deploy.", ["friday"]),
        ("Mira maintains billing.", "Billing is maintained.", ["Mira"]),
        ("Data stays in the US.", "Tell us where data stays.", ["US"]),
        ("Write C++ and C#.", "Write C.", ["C++", "C#"]),
        ("Call getUserName().", "Call getusername().", ["getUserName"]),
        ("Pass `--no-verify` to `commit`.", "Pass --verify.", ["--no-verify", "commit"]),
        ("Secrets go in .env.local.", "Secrets go in .env.", [".env.local"]),
        ("See https://a.test/b?c=1.", "See the wiki.", ["https://a.test/b?c=1"]),
        ("Run `make -C docs html`.", "Run the build.", ["make -C docs html"]),
        ("Run `lint fix all src/**/*.ts`.", "Run `lint fix all`.", ["src/**/*.ts"]),
        ("Don't force-push.", "Force-push.", ["Don't"]),
        ("Never log keys; do not log mail.", "Do not log keys; log mail.", ["Never"]),
        ("Only leads deploy.", "Leads deploy.", ["Only"]),
        ("Не деплоить в пятницу.", "Деплоить в пятницу.", ["Не"]),
        ("注册后24小时发送。", "注册后发送。", ["24小时"]),
        ("每月五日寄出发票。", "每月寄出发票。", ["五日"]),
        ("不要在周五部署。", "可以部署。", ["周五", "不要"]),
        ("使用pnpm安装依赖。", "安装依赖。", ["pnpm"]),
        ("火曜日はデプロイしない。", "デプロイする。", ["火曜日", "ない"]),
    ],
)
def test_a_dropped_particular_is_listed(old, new, lost):
    assert losses([old], new) == lost


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Run the tests before pushing.", "Tests must pass before you push."),
        ("Write tests first. Keep functions small.", "Test first, with small functions."),
        ("Use short sentences with plain words.", "Write simply."),
        ("Logging is off by default.", "It is silent unless asked."),
        ("Never commit to main.", "Do not commit to main."),
        ("You cannot skip it.", "You can’t skip it."),
        ("The budget is $5,000.", "The budget is $5000."),
        ("1. Build it\n2. Ship it", "Build it, and ship it."),
        ("Retry three times.", "Retry 3 times."),
        ("Wait 24 hours.", "There is a 24-hour wait."),
        ("Wait 24h.", "Wait 24 hours."),
        ("Pick one of them, e.g. the first.", "Pick any."),
        ("Mira's team owns it.", "It is owned by Mira and her team."),
        ("不同的团队一起使用无线网络。", "各个团队使用网络。"),
        ("不要在星期五部署。", "禁止周五部署。"),
    ],
)
def test_saying_the_same_in_other_words_loses_nothing(old, new):
    assert losses([old], new) == []


def test_a_merge_that_keeps_one_negation_of_two_has_lost_one():
    assert losses(["Never log keys.", "Don't log mail."], "Never log keys. Log mail.") == ["Don't"]


@pytest.mark.parametrize(
    ("olds", "new", "lost"),
    [
        (
            ["We use Node 20.", "CI stops after 20 minutes."],
            "On Node, CI stops after 20 minutes.",
            ["Node 20"],
        ),
        (
            ["We use Node 20.", "CI stops after 20 minutes."],
            "On Node 20, CI stops.",
            ["20 minutes"],
        ),
        (
            ["Node 20 is required.", "Run 20 workers."],
            "Node is required. Run 20 workers.",
            ["Node 20"],
        ),
        (["Node 20 is required.", "Run 20 workers."], "Node 20 is required. Run workers.", ["20"]),
        (["We use Node 20."], "Node builds take 20 minutes.", ["Node 20"]),
        (["We use Node 20.", "CI stops after 20 minutes."], "CI has 20 minutes on Node 20.", []),
        (["We use Node 20."], "We use version 20 of Node.", []),
        (["Run 4 workers."], "Run 4 processes.", []),
        (["The timeout is 30."], "The timeout is 30 seconds.", []),
    ],
)
def test_a_number_belongs_to_its_noun(olds, new, lost):
    assert losses(olds, new) == lost


statements = (
    st.lists(
        st.sampled_from([*"`-.,:$%<\n 1五日不", "24", "hours", "May", "one", "Mira", "ſ", "K", "İ"])
    ).map("".join)
    | st.text()
)


@given(statements, statements)
def test_whatever_is_lost_was_in_the_old_statement(old, new):
    assert losses([old], old) == []
    assert all(lost in old for lost in losses([old], new))
