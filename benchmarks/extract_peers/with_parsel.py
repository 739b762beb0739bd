"""A site's four selectors, run by parsel. Usage: with_parsel.py SITE FOLDER"""

import json
import sys
from pathlib import Path

from parsel import Selector, css2xpath
from selectors_by_site import SITES, split

site = SITES[sys.argv[1]]
queries = {
    name: f"normalize-space(({css2xpath(css)})[1]{f'/@{attribute}' if attribute else ''})"
    for name, css, attribute in split(site.fields)
}
for path in sorted(Path(sys.argv[2]).iterdir()):
    page = Selector(body=path.read_bytes(), type="html")
    for record in page.css(site.record) if site.record else [page]:
        row = {name: record.xpath(query).get() for name, query in queries.items()}
        print(json.dumps({"_page": str(path), **row}))
