import logging
import sys
import threading

import pytest
from django.db import connection, transaction

from memory import search
from memory.search import Shelf
from memory.search.meaning import background, vectors
from memory.search.meaning.background import Embedder
from memory.search.meaning.model import SETTING, Model, Unavailable
from memory.search.models import Embedding
from memory.search.sql import run
from tests.memory.search.shelving import HARBOUR, ORCHARD, found, numbers, shelve

pytestmark = pytest.mark.django_db(transaction=True)

MODEL = "Xenova/all-MiniLM-L6-v2"
RECORD = [
    "Passwords are kept in the vault.",
    "The welcome email goes out 24 hours after signup.",
    "Invoices are paid within 30 days.",
]
NO_SHARED_WORD = "where do we store credentials?"


def has_pgvector():
    return bool(run("SELECT name FROM pg_available_extensions WHERE name = 'vector'"))


@pytest.fixture(scope="module")
def model():
    try:
        return Model(MODEL)
    except Unavailable as error:
        pytest.skip(str(error))


@pytest.fixture
def embedder(model, monkeypatch):
    if not has_pgvector():
        pytest.skip("This PostgreSQL has no pgvector. CORRIGENDA_POSTGRES=conda-forge has.")
    monkeypatch.setattr(vectors, "model_in_use", None)
    monkeypatch.setattr(background, "Model", lambda name: model)
    return Embedder(MODEL)


def in_another_thread(work):
    def run_and_close():
        try:
            work()
        finally:
            connection.close()

    thread = threading.Thread(target=run_and_close)
    thread.start()
    thread.join(20)
    assert not thread.is_alive()


def test_a_question_with_none_of_the_words_finds_its_statement(embedder):
    shelve(*RECORD)
    assert found(NO_SHARED_WORD) == []
    embedder.catch_up()
    result = search.find(ORCHARD, NO_SHARED_WORD, limit=10)
    assert (numbers(result), result.total) == ([1], 1)
    assert found("how tall is a giraffe?") == []


def test_a_statement_with_no_vector_yet_still_ranks_by_its_words(embedder):
    shelve(*RECORD)
    embedder.catch_up()
    shelve("The farewell email goes out at once.", start=4)
    assert found("farewell email")[0] == 4


def test_a_paraphrase_is_similar_on_every_shelf(embedder):
    paraphrase = "New users get a greeting mail one day after they sign up."
    shelve(*RECORD)
    shelve(*RECORD, shelf=Shelf.PENDING)
    search.retire(ORCHARD, [2])
    assert search.similar(ORCHARD, paraphrase, limit=5) == []
    embedder.catch_up()
    hits = search.similar(ORCHARD, paraphrase, limit=5)
    assert [(hit.shelf, hit.number) for hit in hits] == [(Shelf.RETIRED, 2), (Shelf.PENDING, 2)]
    assert search.similar(ORCHARD, paraphrase, limit=5, shelves=[Shelf.CURRENT]) == []


def test_other_projects_and_proposals_do_not_crowd_out_a_match(embedder):
    shelve(*RECORD)
    embedder.catch_up()
    before = search.find(ORCHARD, NO_SHARED_WORD, limit=10)
    shelve(*[NO_SHARED_WORD] * 50, project=HARBOUR)
    shelve(*[NO_SHARED_WORD] * 50, shelf=Shelf.PENDING)
    embedder.catch_up()
    assert search.find(ORCHARD, NO_SHARED_WORD, limit=10) == before


def test_a_script_that_the_model_cannot_read_is_searched_by_words_alone(embedder):
    shelve("每月五日寄出发票", "咖啡机坏了请报修")
    embedder.catch_up()
    assert found("发票") == [1]


def test_a_text_erased_while_the_model_reads_it_leaves_no_vector(embedder, model, monkeypatch):
    def embed(text):
        in_another_thread(lambda: search.remove(ORCHARD, [1]))
        return Model.embed(model, text)

    shelve(RECORD[0])
    monkeypatch.setattr(model, "embed", embed)
    embedder.catch_up()
    assert not Embedding.objects.exists()


def test_the_embedder_passes_over_what_a_writer_holds_and_comes_back(embedder):
    shelve(RECORD[0])
    embedder.catch_up()
    shelve(*RECORD)
    with transaction.atomic():
        search.remove(ORCHARD, [1])
        in_another_thread(embedder.catch_up)
        transaction.set_rollback(True)
    assert [row.slot for row in Embedding.objects.filter(vector=None)] == [1]
    embedder.catch_up()
    assert found(NO_SHARED_WORD) == [1]


def test_only_one_process_embeds_at_a_time(embedder):
    shelve(*RECORD)
    with background._turn():
        embedder.catch_up()
    assert Embedding.objects.filter(vector=None).count() == 3


def test_a_change_of_model_replaces_the_vectors_and_their_indexes(embedder, model, monkeypatch):
    shelve(*RECORD)
    embedder.catch_up()
    monkeypatch.setattr(model, "fingerprint", 7)
    assert found(NO_SHARED_WORD) == []
    Embedder(MODEL).catch_up()
    assert found(NO_SHARED_WORD) == [1]
    indexes = run("SELECT indexname::text FROM pg_indexes WHERE indexname ~ '^search_near'")
    assert sorted(indexes) == [("search_near_7_1_entries",), ("search_near_7_1_pending",)]


def test_nothing_starts_unless_a_model_is_chosen(monkeypatch):
    monkeypatch.delenv(SETTING, raising=False)
    search.start_background_work()
    assert background.THREAD_NAME not in [thread.name for thread in threading.enumerate()]


def test_a_setting_that_cannot_work_is_logged_and_word_search_goes_on(monkeypatch, caplog):
    monkeypatch.setenv(SETTING, MODEL)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(background.logger, "handlers", [caplog.handler])
    shelve(*RECORD)
    search.start_background_work()
    for thread in threading.enumerate():
        if thread.name == background.THREAD_NAME:
            thread.join(20)
    remedy = "Install corrigenda[semantic]" if has_pgvector() else "does not have pgvector"
    assert caplog.records[-1].levelno == logging.ERROR
    assert remedy in caplog.text
    assert found("vault") == [1]


def test_a_folder_that_holds_no_model_is_named(model, tmp_path):
    with pytest.raises(Unavailable, match="is not a folder"):
        Model(str(tmp_path))
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("nonsense")
    with pytest.raises(Unavailable, match="not a sentence-embedding model"):
        Model(str(tmp_path))
