import pytest

from memory.formats import front_matter


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ('a: "lib/**"  # library code', ["lib/**"]),
        ("a: [007, no]", ["007", "no"]),
        ("a: >\n  one\n  two", ["one two"]),
        ("a:\n  - name: Mira", ["Mira"]),
        ("a: {2025-06-23}", ["2025-06-23"]),
        ("a: **/*.ts,*.js", ["**/*.ts,*.js"]),
        ("a:\n  - **/*.ts # typed\n  - b/**", ["**/*.ts", "b/**"]),
    ],
)
def test_values_are_read_as_yaml_or_as_cursor_writes_them(written, values):
    settings, body = front_matter.split(f"---\n{written}\n---\nText")
    assert settings == [("a", value) for value in values]
    assert body == "\n" * (written.count("\n") + 2) + "\nText"


def test_text_between_two_rulers_is_not_metadata():
    text = "---\n- Use tabs\n---\n- Use pnpm"
    assert front_matter.split(text) == ([], text)


def test_aliases_cannot_multiply_without_end():
    lines = [f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]" for n in range(40)]
    assert len(front_matter.load("\n".join(["a0: &a0 []", *lines]))) == 1000
