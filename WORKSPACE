workspace(name = "gpuir")

load("//bazel:dependencies.bzl", "gpuir_dependencies", "gpuir_test_dependencies")

gpuir_dependencies()

gpuir_test_dependencies()
