"""The element-wise f32 shaders of ggml that are run, each with the function that it computes."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from tests.conformance.ggml.precision import Range, clamp, exactly, exp, log, sine_like, sqrt


@dataclass(frozen=True)
class Shader:
    name: str
    function: Callable[..., Range]
    sources: int = 1
    inputs: tuple[float, float] = (-9, 9)
    """The interval that the elements are drawn from."""
    parameters: tuple[float, ...] = ()
    contiguous: bool = False
    """Whether it ignores strides."""

    @property
    def file_name(self) -> str:
        return f"{self.name}.comp.spv"


def _sigmoid(x: Range) -> Range:
    return 1 / (exp(-x) + 1)


def _hard_sigmoid(x: Range) -> Range:
    return clamp((x + 3) * (1 / 6), 0, 1)


def _gelu(x: Range) -> Range:
    inner = x * math.sqrt(2 / math.pi) * (x * 0.044715 * x + 1)
    return x * 0.5 * (exactly(2) - 2 / (exp(inner * 2) + 1))


def _round_half_away(value: float) -> float:
    return math.copysign(math.floor(abs(value) + 0.5), value)


_POSITIVE = (0.001, 900)
_ONE_TURN = (-3.14, 3.14)

SHADERS = (
    Shader("add_f32_f32_f32", lambda a, b: a + b, sources=2),
    Shader("sub_f32_f32_f32", lambda a, b: a - b, sources=2),
    Shader("mul_f32_f32_f32", lambda a, b: a * b, sources=2),
    Shader("div_f32_f32_f32", lambda a, b: a / b, sources=2, inputs=_POSITIVE),
    Shader("scale_f32", lambda x: x * 1.7 + -0.3, parameters=(1.7, -0.3), contiguous=True),
    Shader("abs_f32", lambda x: x.map(abs)),
    Shader("neg_f32", lambda x: -x),
    Shader("sqr_f32", lambda x: x * x),
    Shader("sqrt_f32", sqrt, inputs=_POSITIVE),
    Shader("clamp_f32", lambda x: clamp(x, -2.5, 4.25), parameters=(-2.5, 4.25)),
    Shader("ceil_f32", lambda x: x.map(math.ceil)),
    Shader("floor_f32", lambda x: x.map(math.floor)),
    Shader("trunc_f32", lambda x: x.map(math.trunc)),
    Shader("round_f32", lambda x: x.map(_round_half_away)),
    Shader("sgn_f32", lambda x: x.map(lambda value: (value > 0) - (value < 0))),
    Shader("step_f32", lambda x: x.map(lambda value: value > 0)),
    Shader("relu_f32", lambda x: clamp(x, low=0)),
    Shader("leaky_relu_f32", lambda x: clamp(x, low=0) + clamp(x, high=0) * 0.1, parameters=(0.1,)),
    Shader("hardsigmoid_f32", _hard_sigmoid),
    Shader("hardswish_f32", lambda x: x * _hard_sigmoid(x)),
    Shader("exp_f32", exp),
    Shader("log_f32", log, inputs=_POSITIVE),
    Shader("sin_f32", lambda x: sine_like(math.sin, x), inputs=_ONE_TURN),
    Shader("cos_f32", lambda x: sine_like(math.cos, x), inputs=_ONE_TURN),
    Shader("elu_f32", lambda x: exp(x) - 1 if x.low < 0 else x),
    Shader("softplus_f32", lambda x: log(exp(x) + 1)),
    Shader("sigmoid_f32", _sigmoid),
    Shader("silu_f32", lambda x: x / (exp(-x) + 1)),
    Shader("tanh_f32", lambda x: exactly(1) - 2 / (exp(x * 2) + 1)),
    Shader("gelu_f32", _gelu, inputs=(-6, 6)),
    Shader("gelu_quick_f32", lambda x: x * _sigmoid(x * 1.702)),
)
