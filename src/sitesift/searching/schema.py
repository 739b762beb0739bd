"""The fields of the tantivy index. Text comes as finished terms, so tantivy only splits it at spaces."""

from functools import cache

import tantivy

from sitesift.searching.page_terms import ZONES
from sitesift.zstd import compressed, zstd

LENGTHS = [f"length_{zone}" for zone in ZONES]


@cache
def schema() -> tantivy.Schema:
    fields = tantivy.SchemaBuilder()
    fields.add_integer_field("id", stored=True, indexed=True)
    fields.add_integer_field("fingerprint", indexed=True, fast=True)
    # What is matched. `content` is the title and the body.
    fields.add_text_field("content", tokenizer_name="whitespace")
    fields.add_text_field("title", tokenizer_name="whitespace")
    fields.add_text_field("anchors", tokenizer_name="whitespace", index_option="freq")
    for name in ("names", "hosts", "spellings"):
        fields.add_text_field(name, tokenizer_name="raw", index_option="basic")
    # What is read back.
    for name in ("url", "language"):
        fields.add_text_field(name, stored=True, tokenizer_name="raw", index_option="basic")
    for name in ("shown_title", "packed_text", "packed_sections", "anchor_text", "record"):
        fields.add_bytes_field(name, stored=True)
    # What the collection's statistics are summed from.
    for name in (*LENGTHS, "distinct_terms", "date"):
        fields.add_float_field(name, fast=True)
    return fields.build()


def term_query(field: str, value: str | int) -> tantivy.Query:
    return tantivy.Query.term_query(schema(), field, value, "freq")


def pack_text(text: str) -> bytes:
    """Every page that is ranked is loaded whole, but few are shown, so their text stays packed until then."""
    return compressed(text.encode())


def page_text(document: tantivy.Document, field: str = "packed_text") -> str:
    return zstd.decompress(document[field][0]).decode()


def stored_text(document: tantivy.Document, field: str) -> str:
    value: str | bytes = document[field][0]
    return value if isinstance(value, str) else value.decode()
