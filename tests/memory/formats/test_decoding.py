import pytest

from memory.errors import Invalid
from memory.formats import readers
from memory.formats.decoding import decode
from memory.formats.records import File


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_unicode_is_read_with_or_without_a_mark(encoding):
    text = "# Größe\n- 定例会議は火曜日です\n"
    assert decode(File("a.md", text.encode(encoding))) == text


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Café"),
        ("cp1252", "It’s “final” – 5 €"),
        ("cp1252", "Größe, año, São João, à côté"),
        ("cp1252", "Søren Ångström"),
        ("cp1252", "Zoë Müller, José"),
        ("mac_roman", "Le café est fermé à Noël"),
        ("mac_roman", "Größe für Bücher"),
        ("cp850", "Größe für Bücher ändern"),
        ("cp1250", "Zażółć gęślą jaźń, później"),
        ("cp1250", "Příliš žluťoučký kůň"),
        ("cp1251", "Счета выставляются в евро каждый месяц"),
        ("cp932", "定例会議は火曜日です"),
        ("gb18030", "每月五日寄出发票，我们使用欧元"),
        ("cp949", "회의는 매주 화요일에 합니다"),
        ("cp1255", "החשבוניות נשלחות בסוף החודש"),
        ("euc_jp", "定例会議は火曜日です"),
        (
            "iso8859_2",
            "Žádosti se vyřizují každý týden, nejpozději však do pátku. Šéf je schvaluje",
        ),
        ("cp1257", "Rēķini tiek sūtīti mēneša beigās"),
        ("cp866", "Счета выставляются в евро каждый месяц"),
        ("cp1253", "Τα τιμολόγια εκδίδονται σε ευρώ"),
    ],
)
def test_legacy_encodings_are_read_right(encoding, words):
    text = f"id,statement\n1,{words}\n2,Use room 4\n"
    assert decode(File("a.csv", text.encode(encoding))) == text


@pytest.mark.parametrize("text", ["BMW leases end in May", "Use +AGE- or ~{ ~} as marks"])
def test_plain_text_is_never_taken_for_something_else(text):
    assert decode(File("a.md", text.encode())) == text


def test_a_reading_names_its_encoding_and_takes_another():
    file = File("a.csv", "statement\nThe café is shut\n".encode("cp1252"))
    assert readers.read([file]).encodings == {"a.csv": "cp1252"}
    reading = readers.read([file], encoding="cp1251")
    assert reading.records[0].statement == "The cafй is shut"
    assert reading.encodings == {"a.csv": "cp1251"}
    assert readers.read([File("a.csv", "statement\nCafé".encode("utf-8-sig"))]).encodings == {}


@pytest.mark.parametrize("name", ["klingon", "zip", "a\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(Invalid, match="is not an encoding"):
        readers.read([File("a.csv", b"statement\nUse room 4")], encoding=name)


def test_every_line_ending_becomes_a_newline():
    assert decode(File("a.md", b"a\r\nb\rc\r\r\nd\n")) == "a\nb\nc\nd\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "a.csv is empty"),
        (b"\xef\xbb\xbf \n", "a.csv is empty"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00", "a.csv is a binary file"),
        (bytes(range(256)), "a.csv is a binary file"),
        ("Größe\nüber\ncafé".encode()[:-1], "a.csv, line 3: the text is cut off"),
        ("Größe\nüber\n".encode() + b"caf\xe9\n", "a.csv, line 3: .* not all in utf-8"),
        ("one\ntwo".encode("utf-16")[:-1], "a.csv, line 2: the text is cut off"),
    ],
)
def test_what_is_not_text_is_refused_by_name(data, message):
    with pytest.raises(Invalid, match=message):
        decode(File("a.csv", data))
