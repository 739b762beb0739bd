"""Character encodings, as browsers and the page parser read them."""

from turbohtml.detect import detect


def guess_encoding(body: bytes) -> str:
    """By its byte-order mark, its `meta` element or its bytes."""
    return (detect(body).encoding or "utf-8").removesuffix("-SIG")


def decode(body: bytes, label: str) -> str:
    """By the Encoding Standard, in which `gb2312` has all of GBK and a bad byte costs only itself."""
    try:
        return body.decode(f"whatwg-{label}").removeprefix("\ufeff")
    except LookupError:
        return decode(body, "utf-8")
