"""Draws each shader's figures against ACO's, on logarithmic axes, as SVG."""

import math
from collections.abc import Iterator

from benchmarks.compile_time.measurement import Row

_SIDE, _MARGIN = 320, 60
_PANEL = _SIDE + 2 * _MARGIN
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")

Series = dict[str, list[tuple[float, float]]]


def _text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "black") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def _panel(title: str, series: Series, guides: dict[float, str]) -> Iterator[str]:
    """`guides` names the ratios of ours to ACO's that get a line."""
    values = [value for points in series.values() for point in points for value in point]
    low, high = math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 1

    def x(value: float) -> float:
        return (math.log10(value) - low) / (high - low) * _SIDE

    def y(value: float) -> float:
        return _SIDE - x(value)

    yield _text(_SIDE / 2, -16, title)
    yield _text(_SIDE / 2, _SIDE + 38, "ACO")
    yield f'<g transform="rotate(-90)">{_text(-_SIDE / 2, -46, "gpuir")}</g>'
    for tick in (10.0**power for power in range(low, high + 1)):
        yield f'<path d="M{x(tick):.0f} 0v{_SIDE}M0 {y(tick):.0f}h{_SIDE}" stroke="#ddd"/>'
        yield _text(x(tick), _SIDE + 18, f"{tick:g}") + _text(-6, y(tick) + 4, f"{tick:g}", "end")
    for ratio, label in guides.items():
        end = y(10**high * ratio)
        yield f'<path d="M{x(10**low / ratio):.0f} {_SIDE}L{_SIDE} {end:.0f}" stroke="#666" stroke-dasharray="4"/>'
        yield _text(_SIDE + 4, end + 4, label, "start", "#666")
    for index, (name, points) in enumerate(series.items()):
        colour = _COLOURS[index % len(_COLOURS)]
        yield _text(8, 18 + 16 * index, name, "start", colour)
        dots = "".join(f'<circle cx="{x(aco):.0f}" cy="{y(ours):.0f}" r="2.5"/>' for aco, ours in points)
        yield f'<g fill="{colour}" opacity="0.6">{dots}</g>'


def draw(results: dict[str, list[Row]]) -> str:
    def series(key: str, unit: int) -> Series:
        return {
            target.replace(":", " wave"): [(getattr(r.aco, key) / unit, getattr(r.ours, key) / unit) for r in rows]
            for target, rows in results.items()
        }

    panels = (
        _panel("Compile time (ms)", series("compile_us", 1000), {1: "equal", 0.1: "a tenth"}),
        _panel("Instructions", series("instructions", 1), {1: "equal"}),
    )
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * _PANEL} {_PANEL}" font-family="sans-serif" '
        'font-size="12"><rect width="100%" height="100%" fill="white"/>'
    ]
    for index, panel in enumerate(panels):
        lines += [f'<g transform="translate({_MARGIN + index * _PANEL} {_MARGIN})">', *panel, "</g>"]
    return "\n".join([*lines, "</svg>", ""])
