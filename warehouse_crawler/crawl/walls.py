"""Notice a firewall that answers 200 with its own page, before that page is taken for the site.

Many sites give one page for many addresses, so likeness proves nothing. The proof of a wall is
that a page known to be different has turned into that page too. Until that is asked, the answers
in doubt are held back: they become no version, and their links are not done.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus

from warehouse_crawler.archive import Response
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.text import shorten
from warehouse_crawler.crawl.contents import Contents
from warehouse_crawler.crawl.dispatch import Dispatcher
from warehouse_crawler.crawl.fetch_log import FetchLog
from warehouse_crawler.crawl.hosts import Host, Task
from warehouse_crawler.crawl.outlines import Outline
from warehouse_crawler.crawl.transfer import Transfer
from warehouse_crawler.formats.filetypes import sniff, type_in_name
from warehouse_crawler.frontier.urls import file_name

PROBE_AFTER = 3  # answers in a row that are one page; two are common, as with a missing document
MOST_HELD = 2 * PROBE_AFTER  # if the probe brings no verdict
KEPT_HARMLESS = 10  # pages known to be merely alike, each of which cost a probe
LARGEST_WALL = 500_000  # bytes, with a challenge's script; also the most that a probe asks for
LONGEST_MESSAGE = 300  # bytes of a single line, which may be a notice in plain text or JSON
QUOTED = 120  # characters of the wall's text, in the error
ADVICE = (
    "Its links are kept. Run the same command later, perhaps with a longer --delay, or ask the "
    "publisher to let the crawler in. `warehouse add` takes a file that you got by hand."
)
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")  # Cloudflare's and Amazon's
_OWN_ANSWERS = (HTTPStatus.NOT_MODIFIED, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_MAY_BE_A_WALL = (HTTPStatus.OK, HTTPStatus.ACCEPTED, HTTPStatus.NON_AUTHORITATIVE_INFORMATION)


@dataclass
class _Run:
    """A host's latest answers, which are all one page."""

    outline: Outline
    length: int = 1
    held: list[Transfer] = field(default_factory=list)
    taken: Transfer | None = None  # the first, if nothing was in doubt yet
    has_robots: bool = False  # the answer to robots.txt is among them
    probed: Outline | None = None  # the earlier answer that has been asked for again

    @property
    def refuses(self) -> bool:
        return (self.length > 1 or self.outline.is_bare) and self.outline.refuses

    @property
    def is_in_doubt(self) -> bool:
        stands_for_file = self.outline.body and type_in_name(file_name(self.outline.url))
        return self.length > 1 or bool(stands_for_file) or self.refuses


@dataclass
class _Watch:
    """What is known of one host's answers to links to data files, or to its other links.

    They are watched apart, since a wall may stand before the downloads only.
    """

    host: Host
    of_files: bool
    run: _Run | None = None
    known: Outline | None = None  # an earlier answer, to ask for again
    harmless: deque[Outline] = field(default_factory=lambda: deque(maxlen=KEPT_HARMLESS))

    def remember(self, answer: Outline) -> None:
        """Keep the latest answer that is cheap to ask for, and cannot be a wall's if possible."""
        if not answer.is_small or answer.url.endswith("/robots.txt"):
            return
        if self._is_sure(answer) or not (self.known and self._is_sure(self.known)):
            self.known = answer

    def _is_sure(self, answer: Outline) -> bool:
        return answer.body is None if self.of_files else bool(answer.body) and not answer.is_bare


class Walls:
    """Holds back the answers that may be a wall's, and gives up a host once they prove to be.

    Those that prove harmless wait in `released` to be taken in. If it *trusts_archive*, the start
    page as an earlier run saw it counts as known.
    """

    def __init__(
        self,
        dispatcher: Dispatcher,
        contents: Contents,
        log: FetchLog,
        *,
        trusts_archive: bool,
    ) -> None:
        self._dispatcher, self._contents, self._log = dispatcher, contents, log
        self._trusts_archive = trusts_archive
        self._watches: dict[Host, tuple[_Watch, _Watch]] = {}  # of pages, and of files
        self.released: deque[Transfer] = deque()

    def holds(self, transfer: Transfer, response: Response, redirect: str = "") -> bool:
        """Look at an answer, or at a *redirect* that is not followed. Return whether it is held."""
        task, host = transfer.task, self._dispatcher.host(transfer.task.first_url)
        if transfer.replayed or task.purpose not in ("link", "probe", "robots"):
            return False
        if host not in self._watches:
            self._watches[host] = _Watch(host, of_files=False), _Watch(host, of_files=True)
        watch = self._watches[host][bool(task.entry and task.entry.expects_file)]
        if response.status in _OWN_ANSWERS:
            self._end_run(watch)
        if not redirect and (transfer.stop or response.status not in _MAY_BE_A_WALL):
            return False
        outline = self._outline(task, response, redirect)
        if task.purpose == "probe":
            for each in self._watches[host]:
                self._judge(each, outline)
        elif task.purpose == "robots":
            watch.run = watch.run or _Run(outline, has_robots=True)
        elif self._adds_to_doubt(watch, transfer, outline):
            transfer.replayed = response
            self._dispatcher.rest(task)
            self._weigh(watch)
            return True
        return False

    def _outline(self, task: Task, response: Response, redirect: str) -> Outline:
        outline = Outline(task.first_url, redirect or (task.url if task.redirects else ""))
        outline.is_unfollowed = bool(redirect)
        if redirect or response.body_file or len(response.body) > LARGEST_WALL:
            return outline
        outline.content_type = response.header("Content-Type")
        outline.is_challenge = any(map(response.header, _CHALLENGE_HEADERS))
        try:
            body = self._contents.decoded(response, LARGEST_WALL)
        except UnreadableError:
            return outline
        is_message = len(body) <= LONGEST_MESSAGE and len(body.splitlines()) <= 1
        is_message = is_message and b"\0" not in body
        if is_message or sniff(Document(body, task.url, "", outline.content_type)).role == "page":
            outline.body = body
        outline.is_small = True
        return outline

    def _adds_to_doubt(self, watch: _Watch, transfer: Transfer, outline: Outline) -> bool:
        if watch.run and outline.resembles(watch.run.outline):
            run = watch.run
            run.outline, run.length = outline, run.length + 1
        else:
            self._end_run(watch)
            if any(map(outline.resembles, watch.harmless)):
                return False
            run = watch.run = _Run(outline)
            if not outline.is_bare and not _outdates(outline, transfer):
                run.taken = transfer
                return False
        run.held.append(transfer)
        return True

    def _weigh(self, watch: _Watch) -> None:
        run = watch.run
        if run and len(run.held) > MOST_HELD:
            self._clear(watch)
        elif run and run.length >= PROBE_AFTER and not run.probed:
            self._probe(watch, run)

    def _probe(self, watch: _Watch, run: _Run) -> None:
        """Ask again for something that was different. With nothing, go by what the page says."""
        candidates = (watch.known, *self._known_pages(watch.host))
        # A like page that led somewhere, now or in an earlier run, shows the site's own look.
        leads_on = any(each and each.body and not each.is_dead_end for each in candidates)
        is_all_there_is = watch.host is self._dispatcher.home and not leads_on
        run.probed = next((c for c in candidates if c and not c.resembles(run.outline)), None)
        if run.probed:
            self._dispatcher.queue(Task(run.probed.url, "probe"), first=True)
        elif run.refuses or (is_all_there_is and run.has_robots and run.outline.is_dead_end):
            self._give_up(watch.host, run.outline)
        else:
            self._clear(watch)

    def _known_pages(self, host: Host) -> Iterator[Outline | None]:
        pages = self._watches[host][False]
        yield pages.known
        yield (
            pages.run.outline if pages.run and pages.run.taken and pages.run.outline.body else None
        )
        looks_back = host is self._dispatcher.home and self._trusts_archive
        if looks_back and (start := self._contents.archived(self._dispatcher.home_url)):
            yield Outline(start.url, body=start.read(), content_type=start.content_type)

    def _judge(self, watch: _Watch, answer: Outline) -> None:
        if (run := watch.run) and run.probed and answer.url == run.probed.url:
            if answer.resembles(run.outline) and not answer.resembles(run.probed):
                self._give_up(watch.host, run.outline)
            else:
                self._clear(watch)

    def _clear(self, watch: _Watch) -> None:
        if watch.run and not watch.run.refuses:
            watch.harmless.append(watch.run.outline)
        self._end_run(watch)

    def _end_run(self, watch: _Watch, unless: str = "") -> None:
        """Release what is held, *unless* there is a reason to try it again in the next run."""
        run, watch.run = watch.run, None
        if run is None:
            return
        if run.held and run.refuses:
            unless = f"the request was refused{_quoted(run.outline)}"
        if unless:
            for transfer in run.held:
                self._log.record(transfer, "failed", unless)
                self._log.finish(transfer, "failed", unless)
        else:
            self.released += run.held
            watch.remember(run.outline)

    def _give_up(self, host: Host, wall: Outline) -> None:
        answer = f"the same page{_quoted(wall)}"
        if wall.body is None:
            answer = f"a redirect to {wall.redirected_to}"
        host.down = f"{host.name} blocks us: a firewall or an error answers with {answer}"
        host.advice = ADVICE
        for watch in self._watches[host]:
            if (run := watch.run) and run.outline.resembles(wall):
                watch.run = None
                for transfer in run.held:
                    self._log.record(transfer, "postponed", host.down)
                    self._dispatcher.queue(transfer.task)
                if run.taken:
                    self._log.finish(run.taken, "failed", host.down)

    def _holding(self) -> Iterator[tuple[_Watch, _Run]]:
        watches = (watch for pair in self._watches.values() for watch in pair)
        return ((watch, watch.run) for watch in watches if watch.run and watch.run.held)

    def conclude(self, *, may_probe: bool) -> bool:
        """Settle one run that is held, since no more answers will come. Say if there was any."""
        for watch, run in self._holding():
            if run.is_in_doubt and not may_probe:
                self._end_run(watch, "it may be a firewall's page; the run ended before a check")
            elif run.is_in_doubt and not run.probed:
                self._probe(watch, run)
            else:
                self._end_run(watch)
            return True
        return False

    def close(self) -> None:
        """Archive what is still held. Its links wait for the next run."""
        held = [transfer for _, run in self._holding() for transfer in run.held]
        for transfer in (*held, *self.released):
            self._log.record(transfer, "postponed", "the crawl ended before it was checked")


def _outdates(outline: Outline, transfer: Transfer) -> bool:
    """Tell whether taking in an answer would mark what its URL held as vanished."""
    if not transfer.history:
        return False
    return outline.is_unfollowed or (bool(outline.body) and transfer.history[0].role == "file")


def _quoted(outline: Outline) -> str:
    return f' ("{shorten(outline.text, QUOTED)}")' if outline.text else ""
