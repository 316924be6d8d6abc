"""No Java runtime is registered."""

JDK_BUILD_TEMPLATE = ""
