"""The files behind C++ libraries, for `./dev package` and for tests that run a compiler themselves."""

# Older versions of rules_cc do not export it.
_CcInfo = CcInfo  # buildifier: disable=native-cc-info

def _headers_impl(ctx):
    headers = depset(transitive = [library[_CcInfo].compilation_context.headers for library in ctx.attr.libraries])
    own = [file for file in headers.to_list() if file.is_source and file.owner.workspace_name == ctx.label.workspace_name]
    return [DefaultInfo(files = depset([file for file in own if file.extension != "cpp"]))]

header_files = rule(
    doc = "gpuir's own headers among those of `libraries` and their dependencies.",
    implementation = _headers_impl,
    attrs = {"libraries": attr.label_list(providers = [_CcInfo])},
)

def _objects_impl(ctx):
    inputs = depset(transitive = [library[_CcInfo].linking_context.linker_inputs for library in ctx.attr.libraries])
    return [DefaultInfo(files = depset([
        file
        for linker_input in inputs.to_list()
        for library in linker_input.libraries
        for file in library.pic_objects or library.objects or [library.static_library]
    ]))]

object_files = rule(
    doc = "What a program that uses `libraries` links: object files, and the archives of prebuilt dependencies.",
    implementation = _objects_impl,
    attrs = {"libraries": attr.label_list(providers = [_CcInfo])},
)
