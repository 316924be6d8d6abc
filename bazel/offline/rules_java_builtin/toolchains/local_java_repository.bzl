"""No Java runtime is registered."""

def local_java_repository(**_kwargs):
    pass
