load("@gpuir_environment//:prefix.bzl", "PREFIX")
load("//bazel:rules.bzl", "gpuir_test", "gpuir_test_library")

package(default_visibility = ["//:clients"])

gpuir_test_library(
    name = "support",
    srcs = ["support.cpp"],
    hdrs = ["support.hpp"],
    local_defines = ['GPUIR_ENV=\\"%s\\"' % PREFIX],
)

gpuir_test_library(
    name = "must_not_compile",
    srcs = ["must_not_compile.cpp"],
    hdrs = ["must_not_compile.hpp"],
    deps = [
        ":support",
        "@catch2",
    ],
)

gpuir_test(
    name = "support_test",
    srcs = ["support_test.cpp"],
    deps = [":support"],
)

exports_files(["python_test.sh"])

filegroup(
    name = "python",
    srcs = glob(["*.py"]),
)
