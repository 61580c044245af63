"""The gain from a works log and plan, at 7 days, on simulated sites. The works are known in hindsight."""

from dataclasses import replace

from settlement_gui.demo.site import Scale, simulate
from tests.benchmarks.common import heading, show
from tests.benchmarks.replays import Replay, geometric_mean, without_log

# Each seed draws its own soil, lags and noise.
SITES = {
    101: Scale(6, 12, 135, 1),
    102: Scale(6, 12, 135, 2),
    103: Scale(10, 12, 180, 3),
    104: Scale(3, 12, 120, 4),
    105: Scale(1, 6, 100, 2),
}
LOGS = {"Dug zone by zone, with a rough log": False, "Dug exactly as logged": True}


def errors_mm(seed, scale):
    """With the plan, from readings alone, of AutoETS and of "no change"."""
    site = simulate(seed, scale).as_of(scale.today)
    replay = Replay(site, site.settlement_points, [7], lambda days: days[::6])
    found = (
        replay.of_model(site),
        replay.of_model(without_log(site)),
        replay.of_auto_ets(),
        replay.of_no_change(),
    )
    return [errors.mean[0] for errors in found]


def run(scratch):
    heading(
        f"Mean error (mm) over {len(SITES)} sites", "With the plan", "Readings alone", "AutoETS", "No change"
    )
    for name, is_exact in LOGS.items():
        by_site = [errors_mm(seed, replace(scale, has_exact_log=is_exact)) for seed, scale in SITES.items()]
        show(name, *geometric_mean(by_site))
