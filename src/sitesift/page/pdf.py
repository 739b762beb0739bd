"""The text of a PDF."""

import threading
from contextlib import closing, suppress

# Enough for a long thesis. They bound the time that one file can take.
MAX_PAGES = 2000
MAX_CHARACTERS = 5_000_000
_MAX_TITLE = 200

_one_at_a_time = threading.Lock()  # PDFium is not thread-safe


def read_pdf(body: bytes, most: int = MAX_CHARACTERS) -> tuple[str, str]:
    """The title and up to `most` characters. Both are empty for a scan, or a locked or damaged file."""
    import pypdfium2

    title = ""
    texts = []
    room = most
    with _one_at_a_time, suppress(pypdfium2.PdfiumError), closing(pypdfium2.PdfDocument(body)) as document:
        with suppress(UnicodeDecodeError):
            title = " ".join(document.get_metadata_value("Title").split())
        for number in range(min(len(document), MAX_PAGES)):
            with closing(document[number]) as page, closing(page.get_textpage()) as text:
                texts.append(text.get_text_range()[:room])
            room -= len(texts[-1])
            if room <= 0:
                break
    # PDFium writes U+FFFE for a hyphen that only breaks a word over two lines.
    lines = (" ".join(line.split()) for line in "\n".join(texts).replace("\ufffe", "").splitlines())
    whole = "\n".join(filter(None, lines))
    return title or whole.partition("\n")[0][:_MAX_TITLE], whole
