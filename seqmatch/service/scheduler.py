"""Decide when and where each request's work runs, so that small requests never wait for large.

Work is counted before it starts, in units: one unit is a network reading one character.

- Small requests run in the event loop. Those that arrive together share one library call, which
  costs far less than a call and a thread switch for each.
- Larger requests are cut into slices, which take turns in a thread. A request whose client has
  left starts no more slices.
- An item too large for a slice has a second thread, so that it holds up no slice.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from seqmatch.errors import SeqmatchError
from seqmatch.jobs import isolate_errors
from seqmatch.service.replies import HttpError, busy, internal

MAX_ITEM = 300_000  # one text or pair, which cannot be stopped once it runs
MAX_REQUEST = 1_000_000
MAX_BACKLOG = 4_000_000  # all large requests together

_SMALL = 600
_SLICE = 8_000
_QUIET_TURNS = 2  # of the loop: a request takes that many from its socket to the queue
_GATHERED = 64  # requests, past which a larger batch gains little

Outcome = str | HttpError  # an item's result as JSON, or why it has none


class Job(NamedTuple):
    """What a request wants done to each of its items."""

    key: Hashable  # equal for jobs that do the same, whose items may then run together
    run: Callable[[list[Any]], Iterable[str]]  # each item's result as JSON, in order
    cost: Callable[[Any], int]  # an item's work, in units


class _Waiting(NamedTuple):
    job: Job
    items: list[Any]
    cost: int
    future: asyncio.Future[list[Outcome]]


class Scheduler:
    """Runs the jobs of one event loop."""

    def __init__(self) -> None:
        self._small: deque[_Waiting] = deque()
        self._slices, self._long = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._backlog = 0

    @property
    def load(self) -> float:
        """The share of MAX_BACKLOG that large requests now hold."""
        return self._backlog / MAX_BACKLOG

    async def run_one(self, job: Job, item: Any, field: str) -> str:
        """The result of a request's only item, which is its `field`. Raises the item's error."""
        (outcome,) = await self.run(job, [item], field)
        if isinstance(outcome, HttpError):
            raise outcome.at(field)
        return outcome

    async def run(self, job: Job, items: Sequence[Any], field: str) -> list[Outcome]:
        """Each item's outcome, in order. An item that is already an error stays one."""
        checked, costs = [], []
        for item in items:
            if not isinstance(item, HttpError):
                if (cost := job.cost(item)) > MAX_ITEM:
                    item = HttpError(422, None, _too_much(cost, MAX_ITEM, "send less text"))
                else:
                    costs.append(cost)
            checked.append(item)
        if (total := sum(costs)) > MAX_REQUEST:
            raise HttpError(413, field, _too_much(total, MAX_REQUEST, "send smaller batches"))
        good = [item for item in checked if not isinstance(item, HttpError)]
        running = (
            self._in_loop(job, good, total) if total <= _SMALL else self._cut(job, good, costs)
        )
        outcomes = iter(await running)
        return [item if isinstance(item, HttpError) else next(outcomes) for item in checked]

    def _in_loop(self, job: Job, items: list[Any], cost: int) -> asyncio.Future[list[Outcome]]:
        loop = asyncio.get_running_loop()
        if not self._small:
            loop.call_soon(self._gather, 0, 0)
        self._small.append(_Waiting(job, items, cost, future := loop.create_future()))
        return future

    def _gather(self, seen: int, quiet: int) -> None:
        """Let the loop turn while more small requests come in, so that they share a call."""
        waiting = len(self._small)
        quiet = quiet + 1 if waiting == seen else 0
        if quiet == _QUIET_TURNS or waiting >= _GATHERED:
            self._run_small()
        else:
            asyncio.get_running_loop().call_soon(self._gather, waiting, quiet)

    def _run_small(self) -> None:
        """Run one slice's worth of the small requests, then let the loop serve its sockets."""
        groups: dict[Hashable, list[_Waiting]] = {}
        total = 0
        while self._small and total < _SLICE:
            waiting = self._small.popleft()
            if not waiting.future.cancelled():
                groups.setdefault(waiting.job.key, []).append(waiting)
                total += waiting.cost
        if self._small:
            asyncio.get_running_loop().call_soon(self._gather, 0, 0)
        for group in groups.values():
            items = [item for waiting in group for item in waiting.items]
            outcomes = iter(_outcomes(group[0].job, items))
            for waiting in group:
                waiting.future.set_result([next(outcomes) for _ in waiting.items])

    async def _cut(self, job: Job, items: list[Any], costs: list[int]) -> list[Outcome]:
        held = total if (total := sum(costs)) > _SLICE else 0
        if self._backlog + held > MAX_BACKLOG:
            raise busy("large requests")
        loop = asyncio.get_running_loop()
        outcomes: list[Outcome] = []
        self._backlog += held
        try:
            while (start := len(outcomes)) < len(items):
                end, cost = start + 1, costs[start]
                while end < len(items) and cost + costs[end] <= _SLICE:
                    end, cost = end + 1, cost + costs[end]
                thread = self._slices if cost <= _SLICE else self._long
                outcomes += await loop.run_in_executor(thread, _outcomes, job, items[start:end])
        finally:
            self._backlog -= held
        return outcomes


def _outcomes(job: Job, items: list[Any]) -> list[Outcome]:
    """Never raises: the items may be different clients', and one must not fail the others."""
    try:
        return [
            HttpError(422, None, str(result)) if isinstance(result, SeqmatchError) else result
            for result in isolate_errors(job.run, items)
        ]
    except Exception as error:
        if len(items) == 1:
            return [internal(error)]
    return [outcome for item in items for outcome in _outcomes(job, [item])]


def _too_much(cost: int, limit: int, remedy: str) -> str:
    return f"this needs {cost:,} units of work, over the limit of {limit:,}; {remedy}"
