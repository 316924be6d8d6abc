load("//bazel:rules.bzl", "gpuir_binary", "gpuir_python_test", "gpuir_test")

gpuir_test(
    name = "translate_test",
    srcs = ["translate_test.cpp"],
    data = glob(["data/**"]),
    deps = [
        "//passes/spirv",
        "//tests/ssa:interpreter",
        "//tests/support",
    ],
)

gpuir_binary(
    name = "interpret",
    testonly = True,
    srcs = ["interpret.cpp"],
    copts = [
        "-O0",
        "-U_FORTIFY_SOURCE",
    ],
    deps = [
        "//passes/spirv",
        "//tests/ssa:interpreter",
        "//tests/support",
    ],
)

gpuir_python_test(
    name = "lavapipe_test",
    data = glob(["data/**"]) + [
        "against_lavapipe.py",
        ":interpret",
        "//tests/conformance/kernels:python",
        "//tests/vulkan:drivers",
    ],
    module = "tests.passes.spirv.against_lavapipe",
)
