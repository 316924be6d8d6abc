load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "check_test",
    srcs = glob([
        "*.cpp",
        "*.hpp",
    ]),
    data = glob(["data/**"]),
    deps = [
        "//object",
        "//passes/amd/check",
        "//passes/amd/flow",
        "//passes/amd/hazards",
        "//passes/amd/waits",
        "//tests/support",
    ],
)
