import pytest

from hedgerow import TableReader


@pytest.fixture
def read(tmp_path):
    """Writes a file, and reads it with `y` as the label."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return TableReader(path=path, **{"label": "y", **options}).read()

    return read
