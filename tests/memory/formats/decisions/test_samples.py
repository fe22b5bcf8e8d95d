import json

from memory.formats import files, readers

STATUSES = {
    "accepted": "current",
    "superseded": "superseded",
    "deprecated": "retracted",
    "rejected": "refused",
    "proposed": "pending",
    "unknown": "pending",
}


def test_real_records_get_their_status_date_title_and_links(shared_data):
    checked = 0
    for project in sorted((shared_data / "adr").iterdir()):
        expected = json.loads((project / "expected.json").read_text())
        reading = readers.read(files.from_path(project / "records"))
        assert sorted(item.file for item in reading.skipped) == sorted(expected["not_records"])
        records = {record.ref: record for record in reading.records}
        for wanted in expected["records"]:
            record = records.pop(wanted["file"])
            successors = {ref for ref in record.replaced_by if record.status == "superseded"}
            successors |= {other.ref for other in reading.records if record.ref in other.replaces}
            status = record.status.replace("partly_superseded", "current")
            assert status == STATUSES[wanted["status"]], record.ref
            assert successors == set(wanted["superseded_by"]), record.ref
            assert (record.date and record.date.isoformat()) == wanted["date"], record.ref
            assert record.statement.startswith(wanted["title"].rstrip(".")), record.ref
            checked += 1
        assert not records
    assert checked == 196
