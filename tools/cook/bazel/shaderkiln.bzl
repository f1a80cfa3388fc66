"""Optimizes shaders as cacheable actions, which remote execution can take."""

def _shard_of(file, shards):
    # By name, not by position: a new shader then changes the inputs of one action only.
    return hash(file.short_path) % shards

def _shaderkiln_cook(ctx):
    shards = {}
    for source in ctx.files.srcs:
        shards.setdefault(_shard_of(source, ctx.attr.shards), []).append(source)

    outputs = []
    for sources in shards.values():
        # Source files and generated files have different roots, and a run has one base.
        for root in depset([source.root.path for source in sources]).to_list():
            outputs += _cook(ctx, [source for source in sources if source.root.path == root], root)
    return DefaultInfo(files = depset(outputs))

def _cook(ctx, sources, root):
    cooked = [ctx.actions.declare_file(ctx.label.name + "/" + source.short_path) for source in sources]
    files = ctx.actions.args().add_all(sources)
    files.use_param_file("@%s", use_always = True).set_param_file_format("multiline")
    folder = cooked[0].path.removesuffix(sources[0].short_path)
    ctx.actions.run(
        executable = ctx.executable.tool,
        arguments = ["opt", files, "--base", root or ".", "-o", folder, "-j", "1", "--quiet"] + ctx.attr.flags,
        inputs = sources,
        outputs = cooked,
        mnemonic = "Shaderkiln",
        progress_message = "Optimizing %d shaders for %%{label}" % len(sources),
    )
    return cooked

shaderkiln_cook = rule(
    implementation = _shaderkiln_cook,
    doc = "Gives each source, optimized, under a folder with the target's name.",
    attrs = {
        "srcs": attr.label_list(allow_files = True, doc = "Compiled shaders of the main repository."),
        "shards": attr.int(default = 16, doc = "How many actions share them."),
        "flags": attr.string_list(doc = "More flags for `shaderkiln opt`, but none that renames an output."),
        "tool": attr.label(mandatory = True, allow_single_file = True, executable = True, cfg = "exec"),
    },
)
