import pytest

from sitesift.searching.query_file import read_queries


@pytest.mark.parametrize(
    ("line", "query"),
    [
        ('1\t"brass lamp"', '"brass lamp"'),
        ('1\t"brass" OR "oak"', '"brass" OR "oak"'),
        ('1\t"""brass lamp"" cheap"', '"brass lamp" cheap'),
        ('"1"\t"brass lamp"', "brass lamp"),
        ("1\tbrass lamp\ta comment", "brass lamp"),
    ],
)
def test_a_phrases_quotation_marks_are_told_from_a_spreadsheets(tmp_path, line, query):
    (tmp_path / "q.tsv").write_text(line)
    assert read_queries(tmp_path / "q.tsv") == {"1": query}
