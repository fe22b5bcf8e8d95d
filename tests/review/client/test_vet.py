from tests.support.acts import add, approve, correct

OLD = "The welcome email goes out 24 hours after signup."
NEW = "The welcome email goes out 2 hours after signup."


def test_a_sure_repeat_fails_a_draft(served, lead, token, assistant, corrigenda, checkout):
    approve(lead, correct(assistant, add(lead, OLD), NEW))
    stale = f"# Café\r\n\r\nHello. {OLD}\r\n".encode("utf-16")
    checkout.write({"stale.md": stale, "fine.md": NEW, "empty.md": "", "long.md": "a " * 60_000})
    assert "linked to no project" in corrigenda("vet", "fine.md").err
    corrigenda("link", f"{served}/p/orchard/", input=token)

    assert corrigenda("vet", "fine.md", "empty.md") == (0, "No retired claim is repeated.\n", "")
    ran = corrigenda("vet", "stale.md")
    assert ran.code == 1
    assert ran.out.splitlines() == [
        f"stale.md:3: repeats entry 1: {OLD}",
        f"  It said: {OLD}",
        f"  Now, entry 2: {NEW}",
        "1 sure repeat, and 0 possible.",
    ]
    assert "the limit is 100,000" in corrigenda("vet", "long.md").err
    assert "gone.md: No such file" in corrigenda("vet", "gone.md").err
