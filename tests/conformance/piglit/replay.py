"""Does a test's steps with `gpuir run` or the Vulkan peer, shading only the pixels that a probe will read."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from tests.conformance.piglit.script import Fill, Probe, Rectangle, Run, Step
from tests.support.harness import CheckError

Runner = Callable[[Sequence[str]], object]
_LARGEST_SCISSOR = 2048


def _scissors(target: int, later: Sequence[Step]) -> list[Rectangle]:
    """Few rectangles that hold all that is probed before the target is next cleared."""
    boxes: list[tuple[int, int, int, int]] = []
    for step in later:
        if isinstance(step, Fill) and step.unit == target:
            break
        if isinstance(step, Run) and target in step.units.values():
            return [(0, 0, 1 << 14, 1 << 14)]
        if not isinstance(step, Probe) or step.unit != target:
            continue
        x, y, width, height = step.area
        for i, (left, bottom, right, top) in enumerate(boxes):
            both = min(left, x), min(bottom, y), max(right, x + width), max(top, y + height)
            if (both[2] - both[0]) * (both[3] - both[1]) <= _LARGEST_SCISSOR:
                boxes[i] = both
                break
        else:
            boxes.append((x, y, x + width, y + height))
    return [(left, bottom, right - left, top - bottom) for left, bottom, right, top in boxes]


class _Replay:
    def __init__(self, runner: Runner, folder: Path) -> None:
        self.runner, self.folder = runner, folder
        self.sizes: dict[int, tuple[int, int]] = {}

    def file(self, name: str, contents: bytes) -> Path:
        (self.folder / name).write_bytes(contents)
        return self.folder / name

    def texture(self, unit: int) -> Path:
        return self.folder / f"texture{unit}"

    def fill(self, step: Fill) -> None:
        width, height = self.sizes[step.unit] = step.size
        left, right = width // 2, width - width // 2
        lower, upper = (step.quadrants[i] * left + step.quadrants[i + 1] * right for i in (0, 2))
        self.texture(step.unit).write_bytes(lower * (height // 2) + upper * (height - height // 2))

    def run(self, step: Run, later: Sequence[Step]) -> None:
        flags = [step.flag]
        flags += [f"--buffer={at}={self.file(f'block{at}', contents)}" for at, contents in step.blocks.items()]
        for at, unit in step.units.items():
            (width, height), path = self.sizes[unit], self.texture(unit)
            flags.append(f"--image={at}=format=r8g8b8a8_unorm,size={width}x{height},file={path}")
        # Several bindings may share a unit, whose file is written once.
        last_bindings = {unit: at for at, unit in step.units.items() if unit != step.target}
        flags += [f"--dump={at}={self.texture(unit)}" for unit, at in last_bindings.items()]
        for each in step.attributes:
            path = self.file(f"attribute{each.location}", each.data)
            flags.append(f"--vertex-buffer={each.location}=stride={each.stride},file={path}")
            flags.append(f"--attribute={each.location}=buffer={each.location},format={each.format}")
        if step.target is None:
            self.runner(flags)
            return
        (width, height), path = self.sizes[step.target], self.texture(step.target)
        flags += [f"--size={width}x{height}", f"--color=0=file={path}", f"--dump=color0={path}"]
        for x, y, w, h in _scissors(step.target, later):
            self.runner([*flags, f"--scissor={x},{y},{min(w, width)},{min(h, height)}"])

    def probe(self, step: Probe) -> None:
        left, bottom, width, height = step.area
        texels = self.texture(step.unit).read_bytes()
        for y in range(bottom, bottom + height):
            for x in range(left, left + width):
                at = 4 * (y * self.sizes[step.unit][0] + x)
                found = [channel / 255 for channel in texels[at : at + 4]]
                if any(abs(a - b) > most for a, b, most in zip(found, step.color, step.tolerance, strict=False)):
                    raise CheckError(f"`{step.command}` finds {' '.join(f'{c:.3g}' for c in found)} at {x}, {y}")


def replay(steps: Sequence[Step], runner: Runner) -> None:
    """Raises CheckError at the first probe that fails."""
    with tempfile.TemporaryDirectory() as folder:
        state = _Replay(runner, Path(folder))
        for index, step in enumerate(steps):
            if isinstance(step, Fill):
                state.fill(step)
            elif isinstance(step, Run):
                state.run(step, steps[index + 1 :])
            else:
                state.probe(step)
