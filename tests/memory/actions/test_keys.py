import pytest

from memory.actions.keys import revoke_key, rotate_key
from memory.errors import Forbidden, NotFound, Tampered, WrongState
from memory.ledger.verify import verify
from memory.models import Head, Key, PrivateKey
from tests.memory.ledger.tampering import sign_again, stolen_keys
from tests.support.acts import add, assert_verifies, served


def key_of(caller):
    return Key.objects.get(actor=caller.actor, revoked_at=None)


@pytest.mark.parametrize("action", [rotate_key, revoke_key])
@pytest.mark.parametrize("whose", ["lead", "member"])
def test_an_actor_goes_on_with_a_new_key_and_the_old_private_one_is_gone(
    request, lead, action, whose
):
    actor = request.getfixturevalue(whose)
    add(actor, "Labels are blue.")
    old = key_of(actor)
    action(lead, old.number)
    add(actor, "Buttons are round.")

    assert key_of(actor).public != old.public
    assert not PrivateKey.objects.filter(key=old).exists()
    assert sorted(served(lead)) == ["Buttons are round.", "Labels are blue."]
    assert_verifies(lead.project)


def test_a_revoked_key_signs_nothing_later(project, lead, member):
    signers, old = stolen_keys(), key_of(member)
    rotate_key(lead, old.number)
    add(member, "Labels are blue.")
    seq = Head.objects.get().seq
    sign_again(project, seq, signers, key=old.public)

    assert verify(project).problem == f"Event {seq} is signed with a key that was not valid for it."


def test_only_a_lead_revokes_and_only_a_live_key_of_an_actor(lead, member, auditor):
    number = key_of(member).number
    for caller in (member, auditor):
        with pytest.raises(Forbidden):
            revoke_key(caller, number)
    revoke_key(lead, number)

    with pytest.raises(WrongState, match="already revoked"):
        rotate_key(lead, number)
    with pytest.raises(WrongState, match="root key"):
        revoke_key(lead, Key.ROOT_NUMBER)
    with pytest.raises(NotFound):
        revoke_key(lead, 99)


def test_a_swapped_private_key_signs_nothing_and_rotation_mends_it(project, lead, member):
    leads = PrivateKey.objects.get(key=key_of(lead)).sealed
    PrivateKey.objects.filter(key=key_of(member)).update(sealed=leads)
    with pytest.raises(Tampered, match="private half"):
        add(member, "Labels are blue.")
    rotate_key(lead, key_of(member).number)
    add(member, "Labels are blue.")

    assert_verifies(project)


def test_a_revoked_private_key_that_is_put_back_is_named(project, lead, member):
    private = PrivateKey.objects.get(key=key_of(member))
    revoke_key(lead, private.key.number)
    private.save()

    assert "private half is back" in verify(project).problem
