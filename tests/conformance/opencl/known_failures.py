"""The cases that do not pass, and why the simulator is right about them."""

from fnmatch import fnmatch

_OVERRUN = "the test reads or writes beyond its own buffer"
_NOT_NAN = "the test expects NaN of 4/0, gamma(0), copysign(4, NaN) or fmod(3, inf)"

# The case's name, its failure, and the reason.
_KNOWN = [
    ("bswap: v_bswap_v2u16", "*out of bounds of buffer*", _OVERRUN),
    ("clz-optimizations: v_*_u16", "*out of bounds of buffer*", _OVERRUN),
    ("constant-load: constant load global write int", "*out of bounds of buffer*", _OVERRUN),
    (
        "call-clobbers-amdgcn: *",
        "* not 0xabcd1234",
        "the test's assembly expects s40 or v32 to survive a call; LLVM 22 saves neither",
    ),
    ("pyrit-wpa-psk: Full", "*out of bounds of buffer*", _OVERRUN),
    ("vload-*offset *3", "*out of bounds*", _OVERRUN),
    (
        "vload-*3",
        "*the stored value * depends on unwritten *",
        "LLVM stores the undefined padding of a three-element vector",
    ),
    ("fdiv-modifiers-f*: fdiv 4.0, y", "* is inf, not nan", _NOT_NAN),
    ("*-float-[lt]gamma*", "* is inf, not nan", _NOT_NAN),
    ("*-float-copysign-*", "* is *4.0, not nan", _NOT_NAN),
    ("*-float-fmod-*", "* is 3.0, not nan", _NOT_NAN),
    ("*-float-pow-*", "* is 0.0, not inf", "the test expects pow(2^31, -inf) to be infinite; it is 0"),
    ("*-float-remquo-*: remquo_local *", "argument 1*", "the test's work-items race on one variable in LDS"),
    (
        "program-tester-check-local-size-test-should-skip: *",
        "*work-items*",
        "the test asks for an impossible group, to be skipped",
    ),
]


def explanation(name: str, failure: str) -> str | None:
    return next((why for case, text, why in _KNOWN if fnmatch(name, case) and fnmatch(failure, text)), None)
