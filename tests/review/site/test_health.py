import pytest
from django.db.migrations.recorder import MigrationRecorder

from review.site import health


@pytest.mark.django_db(transaction=True)
def test_a_migrated_database_is_healthy_without_signing_in(client):
    response = client.get("/healthz")
    assert (response.status_code, response.content) == (200, b"ok\n")


def test_a_database_that_lacks_a_migration_is_not_healthy(client, db, monkeypatch):
    monkeypatch.setattr(health, "_migrated", False)
    MigrationRecorder.Migration.objects.filter(app="sessions").delete()
    assert client.get("/healthz").status_code == 503
