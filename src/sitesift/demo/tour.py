"""Harvesting the shop."""

from pathlib import Path

from sitesift.api.harvest import HarvestResult, harvest
from sitesift.demo.shop import Shop
from sitesift.errors import SitesiftError
from sitesift.models import OnProgress, no_progress
from sitesift.store import Store

_PORT = "demo_port"


def harvest_demo(folder: Path, on_progress: OnProgress = no_progress) -> HarvestResult:
    """Run again, it serves the shop at the same address and refreshes the collection."""
    with Store.open(folder, write=True) as store:
        port = store.setting(_PORT, 0)
        if not port and store.page_count():
            raise SitesiftError(f"{folder} holds another collection. Choose a new folder with -o.")
        try:
            shop = Shop(port)
        except OSError as error:
            raise SitesiftError(
                f"Cannot serve the shop: {error.strerror}. Choose a new folder with -o."
            ) from error
        store.set_setting(_PORT, shop.port)
    with shop:
        return harvest(shop.url, folder, refresh=bool(port), on_progress=on_progress)
