"""WARC records, written byte by byte."""

import hashlib
from base64 import b32encode


def digest(payload):
    return f"sha1:{b32encode(hashlib.sha1(payload).digest()).decode()}"


def record(url, payload=b"", *headers, kind="response", status=200, version="1.0", **fields):
    lines = [f"HTTP/1.1 {status} OK", *(headers or ["Content-Type: text/html"]), "", ""]
    block = "\r\n".join(lines).encode() + payload
    fields = {"Type": kind, "Target_URI": url, "Date": "2020-01-02T03:04:05Z"} | fields
    head = "".join(f"WARC-{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
    return f"WARC/{version}\r\n{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def response(url, payload, **fields):
    return record(url, payload, Payload_Digest=digest(payload), **fields)


def revisit(url, payload, **fields):
    return record(url, kind="revisit", Payload_Digest=digest(payload), **fields)
