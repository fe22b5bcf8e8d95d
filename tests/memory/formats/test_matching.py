from memory.formats.matching import Comparable, match, wording


def lines(*texts, context=""):
    return [Comparable(wording(text), context, text) for text in texts]


def test_moved_and_rewrapped_records_are_the_same_records():
    assert match(lines("Use tabs", "Be kind"), lines("Be\nkind", "Use tabs")) == {0: 1, 1: 0}


def test_indentation_counts_in_code_only():
    assert wording("a:\n  b") == wording("a: b")
    assert wording("```\na:\n  b\n```") != wording("```\na:\nb\n```")


def test_the_same_text_under_two_headings_stays_apart():
    server, docs = lines("Run make", context="Server"), lines("Run make", context="Docs")
    assert match(server + docs, docs) == {0: 1}


def test_an_edit_is_found_by_likeness_even_if_it_moved():
    old = lines("Tests retry 2 times on CI", "Use tabs", "Be kind")
    new = lines("Use tabs", "Something else", "Be kind", "Tests retry 1 times on CI")
    assert match(old, new) == {0: 1, 2: 2, 3: 0}


def test_a_rewrite_is_found_by_its_place_between_unchanged_neighbours():
    assert match(lines("A", "Use npm", "B"), lines("A", "Yarn only", "B"))[1] == 1


def test_an_insertion_beside_an_edit_does_not_take_its_place():
    new = lines("A", "Write docs", "Deploy on Monday", "B")
    assert match(lines("A", "Deploy on Friday", "B"), new) == {0: 0, 2: 1, 3: 2}


def test_a_new_section_is_no_rewrite_of_the_one_that_it_displaces():
    old = lines("A") + lines("Use npm", context="Web")
    assert match(old, lines("A") + lines("Sign tags", context="Git")) == {0: 0}


def test_an_unrelated_file_matches_nothing():
    assert match(lines("Use npm", "Be kind"), lines("Deploy daily", "Write docs")) == {}


def test_keys_outrank_likeness():
    old = [
        Comparable("a", text="Use port 80", key="1"),
        Comparable("b", text="Use port 81", key="2"),
    ]
    new = [
        Comparable("c", text="Quite different", key="1"),
        Comparable("d", text="Use port 82", key="3"),
    ]
    assert match(old, new) == {0: 0}
