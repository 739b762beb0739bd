"""What happens when nothing of a site is queued or under way: it is tried again, judged further, or done."""

import sqlite3

from sitesift.crawler.recorder import Recorder
from sitesift.log import log
from sitesift.store.addresses import Address


class IdleSites:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._plan, self._notices = recorder.plan, recorder.notices

    def wake(self, origin: str) -> bool:
        """Says whether any URL was queued. If one of the site's pages cannot be judged, nothing is left."""
        try:
            return self._wake(origin)
        except (sqlite3.Error, OSError, MemoryError):
            raise
        except Exception:  # noqa: BLE001 (one page's fault must not cost the others)
            log.exception("The pages of %s could not be compared, so all its links are followed", origin)
            return self._plan.give_up(origin)

    def _wake(self, origin: str) -> bool:
        for address in self._notices.among_items(origin):
            self._turn_into_notice(address)
        if retries := self._notices.retries(origin):
            for address in retries:
                self._recorder.try_again(address)
            return True
        if self._plan.wake(origin):
            return True
        self._leave(origin)
        return False

    def _turn_into_notice(self, address: Address) -> None:
        """The pages that repeated it were notices too."""
        recorder = self._recorder
        recorder.withdraw(address)
        for each in (address, *recorder.addresses.repeats_of(address.id)):
            recorder.notice(each, None)

    def _leave(self, origin: str) -> None:
        recorder = self._recorder
        for url_id in self._plan.site(f"{origin}/").samples.idle_failures():
            recorder.addresses.mark(url_id, "skipped")
        left, dropped = self._plan.leave(origin)
        for url_id, group, why in left:
            if (address := recorder.addresses.get(url_id)).state == "taken":
                recorder.fail(address, "skipped", "view", f"not fetched, as {group} {why}")
        for url_id, group, why in dropped:
            address = recorder.addresses.get(url_id)
            if address.state == "stored" and url_id in recorder.counts.new_ids:
                recorder.withdraw(address)
                recorder.fail(address, "skipped", "view", f"not kept, as {group} {why}", status=200)
