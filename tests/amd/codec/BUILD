load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "codec_test",
    srcs = glob(["*.cpp"]),
    data = glob(["data/**"]),
    deps = [
        "//object",
        "//tests/amd/sweep:llvm_mc",
        "//tests/support",
    ],
)
