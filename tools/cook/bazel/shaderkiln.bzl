"""Optimizes shaders as cacheable actions, which remote execution can take."""

def _shaderkiln_cook(ctx):
    actions = {}
    for source in ctx.files.srcs:
        # By name, not by position: a new shader then changes the inputs of one action only.
        shard = hash(source.short_path) % ctx.attr.shards

        # Source files and generated files have different roots, and a run has one base.
        actions.setdefault("%d-%s" % (shard, "source" if source.is_source else "generated"), []).append(source)
    return DefaultInfo(files = depset([file for name, sources in actions.items() for file in _cook(ctx, name, sources)]))

def _cook(ctx, name, sources):
    files = ctx.actions.declare_file("%s.%s.txt" % (ctx.label.name, name))
    ctx.actions.write(files, "\n".join([source.path for source in sources]))
    cooked = [ctx.actions.declare_file(ctx.label.name + "/" + source.short_path) for source in sources]
    base, folder = sources[0].root.path or ".", cooked[0].path.removesuffix(sources[0].short_path)
    ctx.actions.run(
        executable = ctx.executable.tool,
        arguments = ["opt", "@" + files.path, "--base", base, "-o", folder, "-j", "1", "--quiet"] + ctx.attr.flags,
        inputs = sources + [files],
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
