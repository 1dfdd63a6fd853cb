"""Notice a firewall that answers 200 with its own page, before that page is taken for the site.

Many sites give one page for many addresses, so likeness proves nothing. The proof of a wall is
that a page known to be different has turned into that page too. Until that is asked, the answers
in doubt are held back: they become no version, and their links are not done.
"""

from __future__ import annotations

from collections import defaultdict, deque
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
    probed: bool = False

    @property
    def refuses(self) -> bool:
        return (self.length > 1 or self.outline.is_bare) and self.outline.refuses

    @property
    def is_in_doubt(self) -> bool:
        stands_for_file = self.outline.body and type_in_name(file_name(self.outline.url))
        return self.length > 1 or bool(stands_for_file) or self.refuses


@dataclass
class _Watch:
    """What is known of one host's answers."""

    run: _Run | None = None
    known: Outline | None = None  # an earlier answer, to ask for again
    rank: int = 0  # of that answer
    harmless: deque[Outline] = field(default_factory=lambda: deque(maxlen=KEPT_HARMLESS))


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
        self._watches: defaultdict[Host, _Watch] = defaultdict(_Watch)
        self.released: deque[Transfer] = deque()

    def holds(self, transfer: Transfer, response: Response, redirect: str = "") -> bool:
        """Look at an answer, or at a *redirect* that is not followed. Return whether it is held."""
        task, host = transfer.task, self._dispatcher.host(transfer.task.first_url)
        watch = self._watches[host]
        if transfer.replayed or task.purpose not in ("link", "probe", "robots"):
            return False
        if response.status in _OWN_ANSWERS:
            self._end_run(watch)
        if not redirect and (transfer.stop or response.status not in _MAY_BE_A_WALL):
            return False
        outline = self._outline(task, response, redirect)
        if task.purpose == "probe":
            self._judge(host, outline)
        elif task.purpose == "robots":
            watch.run = watch.run or _Run(outline, has_robots=True)
        elif self._adds_to_doubt(watch, transfer, outline):
            transfer.replayed = response
            self._dispatcher.rest(task)
            self._weigh(host)
            return True
        return False

    def _outline(self, task: Task, response: Response, redirect: str) -> Outline:
        outline = Outline(task.first_url, redirect or (task.url if task.redirects else ""))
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

    def _weigh(self, host: Host) -> None:
        run = self._watches[host].run
        if run and len(run.held) > MOST_HELD:
            self._clear(self._watches[host])
        elif run and run.length >= PROBE_AFTER and not run.probed:
            self._probe(host, run)

    def _probe(self, host: Host, run: _Run) -> None:
        """Ask again for a page that was different. With none, go by what the page says."""
        watch, is_home = self._watches[host], host is self._dispatcher.home
        looks_back = is_home and watch.known is None and self._trusts_archive
        if looks_back and (start := self._contents.archived(self._dispatcher.home_url)):
            watch.known = Outline(start.url, "", start.read(), start.content_type)
        if watch.known and not watch.known.resembles(run.outline):
            run.probed = True
            self._dispatcher.queue(Task(watch.known.url, "probe"), first=True)
        elif run.refuses or (is_home and run.has_robots and run.outline.is_dead_end):
            self._give_up(host, run)
        else:
            self._clear(watch)

    def _judge(self, host: Host, answer: Outline) -> None:
        watch = self._watches[host]
        if watch.run and watch.run.probed and watch.known and answer.url == watch.known.url:
            if answer.resembles(watch.run.outline) and not answer.resembles(watch.known):
                self._give_up(host, watch.run)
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
            if _rank(run) >= watch.rank:
                watch.known, watch.rank = run.outline, _rank(run)

    def _give_up(self, host: Host, run: _Run) -> None:
        answer = f"the same page{_quoted(run.outline)}"
        if run.outline.body is None:
            answer = f"a redirect to {run.outline.redirected_to}"
        host.down = f"{host.name} blocks us: a firewall or an error answers with {answer}"
        host.advice, self._watches[host].run = ADVICE, None
        for transfer in run.held:
            self._log.record(transfer, "postponed", host.down)
            self._dispatcher.queue(transfer.task)
        if run.taken:
            self._log.finish(run.taken, "failed", host.down)

    def conclude(self, *, may_probe: bool) -> bool:
        """Settle what is held, since no more answers will come. Return whether there was any."""
        runs = [(host, w, w.run) for host, w in self._watches.items() if w.run and w.run.held]
        for host, watch, run in runs:
            if run.is_in_doubt and not may_probe:
                self._end_run(
                    watch, "it may be a firewall's page, and the run ended before a check"
                )
            elif run.is_in_doubt and not run.probed:
                self._probe(host, run)
            else:
                self._end_run(watch)
        return bool(runs)

    def close(self) -> None:
        """Archive what is still held. Its links wait for the next run."""
        held = [each for watch in self._watches.values() if watch.run for each in watch.run.held]
        for transfer in (*held, *self.released):
            self._log.record(transfer, "postponed", "the crawl ended before it was checked")


def _outdates(outline: Outline, transfer: Transfer) -> bool:
    """Tell whether taking in an answer would mark what its URL held as vanished."""
    if not transfer.history or not transfer.response:
        return False
    is_redirect = transfer.response.status not in _MAY_BE_A_WALL
    return is_redirect or (outline.body is not None and transfer.history[0].role == "file")


def _rank(run: _Run) -> int:
    """Say how good an answer is to ask for again: best a page with links, never a large file."""
    if not run.outline.is_small or run.outline.url.endswith("/robots.txt"):
        return -1
    return int(run.outline.body is not None and not run.outline.is_bare)


def _quoted(outline: Outline) -> str:
    return f' ("{shorten(outline.text, QUOTED)}")' if outline.text else ""
