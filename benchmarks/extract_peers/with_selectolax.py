"""A site's four selectors, run by selectolax. Usage: with_selectolax.py SITE FOLDER"""

import json
import sys
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser
from selectors_by_site import SITES, split


def value(record, css, attribute):
    found = record.css_first(css)
    return found and (found.attrs.get(attribute) if attribute else found.text().strip())


site = SITES[sys.argv[1]]
fields = split(site.fields)
for path in sorted(Path(sys.argv[2]).iterdir()):
    page = LexborHTMLParser(path.read_bytes())
    for record in page.css(site.record) if site.record else [page]:
        row = {name: value(record, css, attribute) for name, css, attribute in fields}
        print(json.dumps({"_page": str(path), **row}))
