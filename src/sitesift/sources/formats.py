"""What one file holds: a page, WARC records, a browser's MHTML or HAR, or an archive of such files."""

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING

from sitesift.media.kinds import MAX_BYTES, SNIFF_BYTES, BodyKind, is_feed, kind_of, true_type
from sitesift.models import Page
from sitesift.sources.captures import Scanned, pages_or_else_data
from sitesift.sources.files import RESOURCES, File, FileRef, holds_resources, is_remote, natural_order
from sitesift.sources.gzipped import content_of
from sitesift.sources.input_pages import InputPage, PackedRef, PageRef, Skipped

if TYPE_CHECKING:
    from sitesift.sources.archives import Member

OTHER_FILE = "other file"
WARC_NAME = re.compile(r"\.warc(?:\.gz)?$", re.IGNORECASE)
_HTML_NAME = re.compile(r"\.[sx]?html?(?:\.gz)?$", re.IGNORECASE)
_MHTML_NAME = re.compile(r"\.mht(?:ml)?(?:\.gz)?$", re.IGNORECASE)
_JSON_NAME = re.compile(r"\.json(?:\.gz)?$", re.IGNORECASE)
_HAR_NAME = re.compile(r"\.har(?:\.gz)?$", re.IGNORECASE)
# Playwright names the bodies beside its HAR file by their SHA-1.
_ATTACHED_NAME = re.compile(r"[/\\][0-9a-f]{40}(?:\.\w+)?$")
# In a folder, only the name tells an archive from a workbook or a program, which are zip files too.
_ARCHIVE_NAME = re.compile(r"\.(?:zip|wacz|tar|t[gx]z|tbz2?|tar\.\w+)$", re.IGNORECASE)
# Other files that may start with a tag.
_OTHER_NAME = re.compile(r"\.(?:svg|xml|xslt?|md|rst|txt|jsonl?|jsx?|vue|css|csv)(?:\.gz)?$", re.IGNORECASE)
_WHOLE_PAGE = re.compile(rb"\s*(?:<\?[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_MHTML = re.compile(rb"(?:From|MIME-Version):.*?multipart/related", re.IGNORECASE | re.DOTALL)
_HAR = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"log"\s*:\s*\{\s*"(?:version|creator|pages|entries)"')
_ARCHIVE = re.compile(rb"PK\x03\x04|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]", re.DOTALL)
_MAX_WHOLE_FILE = 512 * 1024 * 1024  # MHTML and HAR are parsed in memory


def scan_file(
    file: File, wanted: set[BodyKind], member: "Member | None" = None, archive: File | None = None
) -> Iterator[Scanned]:
    """Every file gives at least one item, unless it is a WARC, HAR or archive with nothing in it."""
    if file.left_out:
        yield Skipped(file.name, file.url, file.left_out, f"not read ({file.left_out})", routine=True)
        return
    try:
        if member is None and "html" in wanted and (page := _ordinary_page(file)):
            yield page
            return
        with member.content if member and member.content else file.open() as opened:
            content, unzipped = content_of(opened)
            head = content.peek(SNIFF_BYTES)[:SNIFF_BYTES]
            offset = member.offset if member else 0 if opened.seekable() else None
            if head.lstrip().startswith(b"WARC/"):
                from sitesift.sources.warc import scan_warc

                records = scan_warc(archive or file, content, unzipped, offset, wanted | {"json"})
                yield from pages_or_else_data(records, "not a page")
            elif _ARCHIVE.match(head) and (file.named or _ARCHIVE_NAME.search(file.name)):
                if member:
                    raise OSError(0, "it is an archive within an archive. Unpack the outer one")
                yield from _scan_archive(file, content, head, wanted)
            elif _is_har(file, head) or _is_mhtml(file, head):
                yield from _read_whole(file, content.read(_MAX_WHOLE_FILE + 1), wanted, member)
            else:
                in_place = offset == 0 and not unzipped
                yield _read_page(file, head, None if in_place else content, wanted, member)
    except (OSError, EOFError, zlib.error, RecursionError) as error:
        reason = error.strerror or repr(error) if isinstance(error, OSError) else "it is damaged or cut short"
        yield Skipped(file.name, file.url, "unreadable", f"cannot be read: {reason}")


def _ordinary_page(file: File) -> InputPage | None:
    """Most files in a folder are named as a page and start as one, and need no closer look."""
    if file.named or not file.name.endswith((".html", ".htm")) or is_remote(file.location):
        return None
    with file.open(buffering=0) as opened:
        facts = os.fstat(opened.fileno())
        if facts.st_size > MAX_BYTES["html"] or not _WHOLE_PAGE.match(opened.read(SNIFF_BYTES)):
            return None
    if file.lies_beside_har:
        return None
    return InputPage(FileRef(file, file.url, "text/html"), datetime.fromtimestamp(facts.st_mtime, UTC))


def _is_har(file: File, head: bytes) -> bool:
    return bool(_HAR_NAME.search(file.name) or _HAR.match(head))


def _is_mhtml(file: File, head: bytes) -> bool:
    is_mail = file.name.lower().endswith(".eml")
    return bool((_MHTML_NAME.search(file.name) and head[:1] != b"<") or (_MHTML.match(head) and not is_mail))


def _read_whole(file: File, data: bytes, wanted: set[BodyKind], member: "Member | None") -> Iterator[Scanned]:
    from sitesift.sources.saved_formats import read_har, read_mhtml

    if len(data) > _MAX_WHOLE_FILE:
        yield _too_large(file, _MAX_WHOLE_FILE)
    elif _is_har(file, data):
        attached = (member or file).beside
        yield from pages_or_else_data(read_har(file, data, wanted | {"json"}, attached), "not a page")
    else:
        yield read_mhtml(file, data)


def _scan_archive(archive: File, content: IO[bytes], head: bytes, wanted: set[BodyKind]) -> Iterator[Scanned]:
    """As the folder that it would unpack to. What comes before any damage is kept."""
    from sitesift.sources.archives import DAMAGE, members

    found: dict[PurePosixPath, tuple[File, list[Scanned]]] = {}
    try:
        for member in members(content, head, archive.size_and_date()[0]):
            path = PurePosixPath(member.name.lstrip("/"))
            file = File(f"{archive.name}/{path}", f"{archive.location}/{path}", named=False)
            reason = "it is a link, or encrypted, or compressed in an unusual way. Unpack the archive"
            if any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts):
                found[path] = file, list(scan_file(file._replace(left_out="hidden file"), wanted))
            elif member.content is None:
                found[path] = file, [Skipped(file.name, file.url, "unreadable", f"cannot be read: {reason}")]
            else:
                found[path] = file, list(scan_file(file, wanted, member, archive))
    except DAMAGE:
        yield Skipped(archive.name, archive.url, "broken archive", "the archive is damaged or cut short")
    except OSError as error:
        yield Skipped(archive.name, archive.url, "broken archive", error.strerror or repr(error))

    def is_resource_folder(folder: PurePosixPath) -> bool:
        def page_beside(name: str) -> bytes | None:
            with suppress(KeyError, IndexError):
                item = found[folder.with_name(name)][1][0]
                return item.ref.load().body if isinstance(item, InputPage) else b""
            return None

        return holds_resources(folder.name, page_beside)

    resources = set(filter(is_resource_folder, {folder for path in found for folder in path.parents}))
    for path in sorted(found, key=lambda path: list(map(natural_order, path.parts))):
        file, items = found[path]
        yield from (
            items
            if resources.isdisjoint(path.parents)
            else scan_file(file._replace(left_out=RESOURCES), wanted)
        )


def _read_page(
    file: File, head: bytes, stream: IO[bytes] | None, wanted: set[BodyKind], member: "Member | None"
) -> InputPage | Skipped:
    """Without a `stream`, the page is left in its file until it is needed."""
    named_as_page = bool(_HTML_NAME.search(file.name))
    expected = file.named or named_as_page or any(n.search(file.name) for n in (WARC_NAME, _ARCHIVE_NAME))
    if not file.named and _ATTACHED_NAME.search(file.name) and (member or file).lies_beside_har:
        return Skipped(file.name, file.url, "part of a HAR file", "read with its HAR file", routine=True)
    kind = kind_of(
        "text/html" if named_as_page else "application/json" if _JSON_NAME.search(file.name) else "", head
    )
    is_data = (kind == "json" and (expected or _JSON_NAME.search(file.name) is not None)) or (
        kind == "xml" and is_feed(head)
    )
    wanted = wanted | {kind} if is_data else wanted
    if not expected and (
        kind not in wanted
        or (_OTHER_NAME.search(file.name) and kind == "html" and not _WHOLE_PAGE.match(head))
    ):  # folders hold images, styles and notes too
        return Skipped(file.name, file.url, OTHER_FILE, "not a page or an archive of pages", routine=True)
    if len(head) < SNIFF_BYTES and not head.removeprefix(b"\xef\xbb\xbf").strip():
        return Skipped(file.name, file.url, "empty", "the file is empty")
    if kind not in wanted:
        names = {"pdf": "a PDF", "xml": "a sitemap", "text": "plain text"}
        reason = f"the file holds {names.get(kind, 'binary data')}, not a page or an archive of pages"
        return Skipped(file.name, file.url, "not a page", reason)
    size, date = (0, member.date) if member else file.size_and_date()
    ref: PageRef = FileRef(file, file.url, true_type("", kind))
    if stream:
        body = stream.read(MAX_BYTES[kind] + 1)
        size, ref = len(body), PackedRef.of(Page(ref.url, body, true_type("", kind), file.name))
    return (
        _too_large(file, MAX_BYTES[kind])
        if size > MAX_BYTES[kind]
        else InputPage(ref, date, is_data=is_data and not expected)
    )


def _too_large(file: File, limit: int) -> Skipped:
    return Skipped(file.name, file.url, "too large", f"larger than the limit of {limit >> 20} MiB")
