"""OAI-PMH 2.0: a repository's records, in Dublin Core."""

from urllib.parse import parse_qsl, quote, urlencode

from sitesift.sources.listing import MAX_ENTRIES, Listing, OaiRecord
from sitesift.sources.xml import XmlElement, elements, local_name, text_of
from sitesift.urls import host_of, resolve

_ARGUMENTS = {"verb", "metadataPrefix", "resumptionToken", "identifier", "set", "from", "until"}
_SELECTIVE = {"set", "from", "until"}
_RESOLVERS = {"doi:": "https://doi.org/", "hdl:": "https://hdl.handle.net/", "10.": "https://doi.org/10."}


def read_oai(url: str, xml: bytes) -> Listing:
    """Any other answer of a repository, even an error, leads to the request that lists its records."""
    address, _, query = url.partition("?")
    pairs = parse_qsl(query)
    asked = dict(pairs)
    base = [pair for pair in pairs if pair[0] not in _ARGUMENTS]
    repository = _request(address, base)
    listing_records = asked.get("verb") == "ListRecords" and (
        "resumptionToken" in asked or asked.get("metadataPrefix") == "oai_dc"
    )
    if not listing_records:
        chosen = [pair for pair in pairs if pair[0] in _SELECTIVE]
        first = _request(address, [*base, ("verb", "ListRecords"), ("metadataPrefix", "oai_dc"), *chosen])
        return Listing("oai", more=(first,), repository=repository)

    records: dict[str, OaiRecord] = {}
    deleted = []
    more: tuple[str, ...] = ()
    problem = ""
    for element in elements(xml, "record", "resumptionToken", "error"):
        match local_name(element):
            case "record" if len(records) == MAX_ENTRIES:
                problem = f"only the first {MAX_ENTRIES:,} records of one answer were read"
            case "record" if identifier := text_of(element.find("{*}header/{*}identifier")):
                if element.find("{*}header").get("status") == "deleted":
                    deleted.append(identifier)
                else:
                    records[identifier] = _record(url, identifier, element)
            case "resumptionToken" if (token := (element.text or "").strip()) not in (
                "",
                asked.get("resumptionToken"),
            ):
                more = (_request(address, [*base, ("verb", "ListRecords"), ("resumptionToken", token)]),)
            case "error" if element.get("code") != "noRecordsMatch":
                problem = f"the repository answered {element.get('code')}: {text_of(element)[:200]}"
    return Listing("oai", (), more, tuple(records.values()), tuple(deleted), repository, problem)


def _request(address: str, arguments: list[tuple[str, str]]) -> str:
    return f"{address}?{urlencode(arguments, quote_via=quote)}" if arguments else address


def _record(url: str, identifier: str, element: XmlElement) -> OaiRecord:
    fields: dict[str, list[str]] = {}
    for field in element.iterfind("{*}metadata/*/*"):
        if value := text_of(field):
            fields.setdefault(local_name(field), []).append(value)
    datestamp = text_of(element.find("{*}header/{*}datestamp"))
    return OaiRecord(identifier, datestamp, fields, _landing_url(url, fields))


def _landing_url(url: str, fields: dict[str, list[str]]) -> str | None:
    """A page before a file, and the repository's own address before a handle or DOI."""

    def rank(target: str) -> tuple[bool, bool, bool]:
        return (
            target.lower().endswith(".pdf"),
            host_of(target) != host_of(url),
            host_of(target).endswith("doi.org"),
        )

    targets = list(filter(None, map(_as_url, fields.get("identifier", []))))
    # Some repositories give the landing page only as a relation; but others' relations are other works.
    related = filter(None, map(_as_url, fields.get("relation", [])))
    targets += [target for target in related if host_of(target) == host_of(url)]
    return min(targets, key=rank, default=None)


def _as_url(identifier: str) -> str | None:
    for prefix, resolver in _RESOLVERS.items():
        if identifier.lower().startswith(prefix) and "/" in identifier:
            identifier = resolver + quote(identifier[len(prefix) :].strip())
    return resolve(identifier, identifier)
