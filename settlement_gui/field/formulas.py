"""The arithmetic of probes, gauges and coordinates."""

from typing import Any

import numpy as np

from settlement_gui.domain.readings import Floats

_USUAL_STEP_M = 0.5  # a metric probe's wheels are this far apart
WIRE_HZ = (100, 10_000)  # outside this a readout shows a dead or shorted gauge
DEPTH_DECIMALS = 4  # keeps a depth in feet exact
HZ_SQUARED_PER_MODULUS = 1000


def step_lengths_m(depths_m: Floats) -> Floats:
    """Each depth's own step, from the depth above. The first is as long as the second."""
    if len(depths_m) < 2:
        return np.full(len(depths_m), _USUAL_STEP_M)
    lengths_m = np.diff(depths_m)
    return np.concatenate([lengths_m[:1], lengths_m])


def step_offsets_mm(a0: Floats, a180: Floats, probe_constant: float, lengths_m: Floats) -> Floats:
    """How far the top of each step leans out over its foot. `probe_constant` is counts per unit sine."""
    return (a0 - a180) / 2 / probe_constant * lengths_m * 1000


def summed_from_toe_mm(offsets_mm: Floats) -> Floats:
    """Depths run along the last axis, from the top. Each includes its own step."""
    return np.flip(np.cumsum(np.flip(offsets_mm, -1), -1), -1)


def summed_from_top_mm(offsets_mm: Floats, top_mm: Any) -> Floats:
    """For a hole whose toe is not fixed, from the surveyed movement of its top (GB 50497-2019, 6.4.5)."""
    return top_mm + offsets_mm - np.cumsum(offsets_mm, -1)


def checksum_departures(a0: Floats, a180: Floats) -> Floats:
    """A0 + A180 is twice the probe's bias, which is the same all down the hole. This is each depth's departure."""
    checksums = a0 + a180
    return checksums - medians(checksums)


def medians(values: Floats) -> Floats:
    """Along the last axis, which is kept, and of those that are not NaN."""
    counts = np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
    middles = np.concatenate([(counts - 1) // 2, counts // 2], axis=-1)
    return np.take_along_axis(np.sort(values), middles, axis=-1).mean(axis=-1, keepdims=True)


def wire_force_kn(frequency_hz: Any, zero_hz: Any, factor_kn: Any) -> Floats:
    """A wire's strain goes with the square of its frequency. `factor_kn` is per Hz²."""
    return factor_kn * (frequency_hz**2 - zero_hz**2)


def frequency_hz(modulus: Floats) -> Floats:
    """From a readout's 模数, which is f² / 1000."""
    return np.sqrt(np.where(modulus < 0, np.nan, modulus) * HZ_SQUARED_PER_MODULUS)


def steel_force_kn(microstrain: float, diameter_mm: float, wall_mm: float, modulus_gpa: float = 206) -> float:
    """In a steel tube, N = E A x strain. GB 50017 gives structural steel a modulus of 206 GPa."""
    area_mm2 = np.pi * (diameter_mm - wall_mm) * wall_mm
    return modulus_gpa * area_mm2 * microstrain * 1e-6


def towards_pit_mm(east_m: Floats, north_m: Floats, inward_bearing_deg: float) -> Floats:
    """The part of a movement that lies along a bearing, which is clockwise from north."""
    bearing = np.radians(inward_bearing_deg)
    return (east_m * np.sin(bearing) + north_m * np.cos(bearing)) * 1000
