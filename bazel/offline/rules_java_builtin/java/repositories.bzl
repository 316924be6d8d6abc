"""No Java toolchain is registered."""

def rules_java_dependencies():
    pass

def rules_java_toolchains():
    pass
