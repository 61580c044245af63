"""Runs plain functions off the window's thread, and hands their results back to it.

Workers share the interpreter with the window. So a job starts once the window has drawn, and rests at its progress
calls whenever the window has fallen behind.
"""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot

from settlement_gui.domain.jobs import Cancelled, Progress, Refusal

_BEAT_MS = 4
_BEHIND_S = 0.012  # a window whose beat is this late is busy
_PATIENCE_S = 0.25  # one that is later still is blocked outright, and is not waited for
_CALM_BEATS = 5  # long enough for a page, which redraws a moment after a change, to have begun
_REST_S = 0.002


@dataclass(eq=False)
class Job:
    label: str  # shown with its progress; a job without one runs unseen
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    can_cancel: bool
    share: float = 0
    is_cancelled: bool = False

    def cancel(self) -> None:
        """Nothing arrives from a job after this."""
        self.is_cancelled = self.can_cancel

    def progress(self, share: float) -> None:
        self.share = share
        if self.is_cancelled:
            raise Cancelled


class _Pulse(QObject):
    """A timer on the window's thread, by which a worker can tell whether that thread is keeping up.

    It is a precise timer, read with `perf_counter`, because Windows' ordinary ones tick only every 15.6 ms.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._timer = QTimer(self, interval=_BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._is_beating = False
        self._last_beat_s = 0.0
        self._calm_beats = 0  # in a row, since the last start

    def start(self) -> None:
        self._calm_beats = 0
        if not self._is_beating:
            self._is_beating = True
            self._last_beat_s = time.perf_counter()
            self._timer.start()

    def stop(self) -> None:
        self._is_beating = False
        self._timer.stop()

    @property
    def _silence_s(self) -> float:
        return time.perf_counter() - self._last_beat_s

    def _beat(self) -> None:
        self._calm_beats = 0 if self._silence_s > _BEHIND_S else self._calm_beats + 1
        self._last_beat_s = time.perf_counter()

    def give_way(self) -> None:
        while self._is_beating and _BEHIND_S < self._silence_s < _PATIENCE_S:
            time.sleep(_REST_S)

    def await_calm(self) -> None:
        """Whatever started a job has usually given the window something to draw."""
        deadline_s = time.perf_counter() + _PATIENCE_S
        while self._is_beating and self._calm_beats < _CALM_BEATS and time.perf_counter() < deadline_s:
            time.sleep(_REST_S)


class Lane(QObject):
    """Worker threads. With one, jobs run in the order given."""

    changed = Signal()
    _finished = Signal(object, object, object)

    def __init__(self, parent: QObject, workers: int = 1) -> None:
        super().__init__(parent)
        self.jobs: list[Job] = []
        self._pool = ThreadPoolExecutor(workers)
        self._pulse = _Pulse(self)
        self._is_closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(self, job: Job, work: Callable[[Progress], object]) -> Job:
        if not self._is_closed:
            self.jobs.append(job)
            self._pulse.start()
            self._pool.submit(self._run, job, work)
            self.changed.emit()
        return job

    def _run(self, job: Job, work: Callable[[Progress], object]) -> None:
        def progress(share: float) -> None:
            job.progress(share)
            self._pulse.give_way()

        try:
            self._pulse.await_calm()
            progress(0)
            self._finished.emit(job, work(progress), None)
        except Exception as error:
            if not isinstance(error, Cancelled | Refusal):
                logging.getLogger(__name__).exception("A background job failed")
            self._finished.emit(job, None, error)

    @Slot(object, object, object)
    def _deliver(self, job: Job, result: object, error: Exception | None) -> None:
        self.jobs.remove(job)
        if not self.jobs:
            self._pulse.stop()
        try:
            if job.is_cancelled or self._is_closed:
                return
            if error:
                job.failed(error)
            else:
                job.done(result)
        finally:
            self.changed.emit()

    def cancel_all(self) -> None:
        for job in self.jobs:
            job.cancel()

    def close(self) -> None:
        """Waits for what cannot be cancelled, such as an edit that is being stored."""
        self._is_closed = True
        self._pulse.stop()
        self.cancel_all()
        self._pool.shutdown()
