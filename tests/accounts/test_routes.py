from memory.models import Person


def test_nobody_can_sign_themselves_up(client, db):
    password = "a long enough password"
    client.post(
        "/accounts/signup/", {"username": "eve", "password1": password, "password2": password}
    )
    assert not Person.objects.filter(username="eve").exists()
