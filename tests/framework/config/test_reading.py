import pytest

from hedgerow import InputError
from hedgerow.config.reading import MAX_BYTES, parse_value, read_document, to_yaml

CLEAN = "name: café\nmodels:\n  svm:\n    C: 1e-3\n"


@pytest.fixture
def read(tmp_path):
    def tree(content):
        path = tmp_path / "config.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(path).tree

    return tree


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-3", 0.001),
        ("1.0E3", 1000.0),
        ("-.5", -0.5),
        ("010", 10),
        ("no", "no"),
        ("on", "on"),
        ("1:30", "1:30"),
        ("2024-13-45", "2024-13-45"),
        ("'1e-3'", "1e-3"),
        ("True", True),
        ("~", None),
    ],
)
def test_scalars_mean_what_people_expect_and_are_written_back_so(text, value):
    for parsed in (parse_value(text), parse_value(to_yaml(value))):
        assert (parsed, type(parsed)) == (value, type(value))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"---\n# A comment\n\n{CLEAN}...\n",
        '{"name": "café", "models": {"svm": {"C": 0.001}}}',
    ],
)
def test_the_usual_spellings_of_a_file_read_alike(read, content):
    assert read(content) == {"name": "café", "models": {"svm": {"C": 0.001}}}


def test_a_merged_mapping_yields_to_the_keys_beside_it(read):
    tree = read("a: &base {C: 1, rule: mean}\nb: {C: 2, <<: *base}")
    assert tree["b"] == {"C": 2, "rule": "mean"}


def laughs():
    lines = [f"l{i}: &l{i} [{', '.join([f'*l{i - 1}'] * 9)}]" for i in range(1, 12)]
    return "\n".join(["l0: &l0 ha", *lines])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: 1\nb: 2\na: 3", "line 3, column 1: The key 'a' repeats line 1"),
        ("a:\n\tb: 1", "line 2.*not tabs"),
        ("a: {std: {}_se}", "line 1.*quote text"),
        ("a: !!python/object/apply:os.getcwd []", "does not apply here"),
        (CLEAN.encode("latin-1"), "Save it as UTF-8"),
        ("a: &loop [*loop]", "refer to itself"),
        pytest.param(laughs(), "100,000 values", id="aliases"),
        pytest.param("[" * 5000, "32 levels", id="nesting"),
        pytest.param("#" * (MAX_BYTES + 1), "256 KiB", id="size"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cure(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
