"""Runs plain functions off the window's thread, and hands their results back to it."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot

from settlement_gui.domain.jobs import GIVE_WAY, Cancelled, Progress, Refusal

_BEHIND_S, _PATIENCE_S = 0.012, 0.25
_CALM_BEATS = 3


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


class Lane(QObject):
    """Worker threads. With one, jobs run in the order given."""

    changed = Signal()
    _finished = Signal(object, object, object)

    def __init__(self, parent: QObject, workers: int = 1) -> None:
        super().__init__(parent)
        self.jobs: list[Job] = []
        self._pool = ThreadPoolExecutor(workers)
        self._is_closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._heart, self._last_beat_s = QTimer(self, interval=5), 0.0
        self._heart.timeout.connect(self._beat)
        self._calm_beats = 0  # in a row, since the last job was given

    def start(self, job: Job, work: Callable[[Progress], object]) -> Job:
        if not self._is_closed:
            self.jobs.append(job)
            self._calm_beats = 0
            if not self._heart.isActive():
                self._last_beat_s = time.monotonic()
                self._heart.start()
            self._pool.submit(self._run, job, work)
            self.changed.emit()
        return job

    def _beat(self) -> None:
        self._calm_beats = 0 if self._silence_s > _BEHIND_S else self._calm_beats + 1
        self._last_beat_s = time.monotonic()
        if not self.jobs:
            self._heart.stop()

    @property
    def _silence_s(self) -> float:
        return time.monotonic() - self._last_beat_s

    def _give_way(self) -> None:
        """A worker rests while the window is behind. One that is blocked outright is not waited for."""
        while _BEHIND_S < self._silence_s < _PATIENCE_S and not self._is_closed:
            time.sleep(0.002)

    def _await_calm(self) -> None:
        """Whatever started a job has usually given the window something to draw."""
        deadline_s = time.monotonic() + _PATIENCE_S
        while self._calm_beats < _CALM_BEATS and not self._is_closed and time.monotonic() < deadline_s:
            time.sleep(0.002)

    def _run(self, job: Job, work: Callable[[Progress], object]) -> None:
        def progress(share: float) -> None:
            job.progress(share)
            self._give_way()

        GIVE_WAY.set(self._give_way)
        try:
            self._await_calm()
            progress(0)
            self._finished.emit(job, work(progress), None)
        except Exception as error:
            if not isinstance(error, Cancelled | Refusal):
                logging.getLogger(__name__).exception("A background job failed")
            self._finished.emit(job, None, error)

    @Slot(object, object, object)
    def _deliver(self, job: Job, result: object, error: Exception | None) -> None:
        self.jobs.remove(job)
        try:
            if not (job.is_cancelled or self._is_closed):
                job.failed(error) if error else job.done(result)
        finally:
            self.changed.emit()

    def cancel_all(self) -> None:
        for job in self.jobs:
            job.cancel()

    def close(self) -> None:
        """Waits for what cannot be cancelled, such as an edit that is being stored."""
        self._is_closed = True
        self.cancel_all()
        self._pool.shutdown()
