// The C interface of shaderkiln. Generated from src/capi/mod.rs: see cbindgen.toml.

#ifndef SHADERKILN_H
#define SHADERKILN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The output has the form of the input.
#define SHADERKILN_EMIT_SAME 0

// The output is bare LLVM bitcode.
#define SHADERKILN_EMIT_BITCODE 1

// The output is LLVM text, with no zero at its end.
#define SHADERKILN_EMIT_TEXT 2

// What became of a shader. Failures are negative.
typedef enum {
    // The output differs from the input.
    SHADERKILN_STATUS_CHANGED = 0,
    // There was nothing to gain.
    SHADERKILN_STATUS_UNCHANGED = 1,
    // The shader cannot be rewritten safely. The message says why.
    SHADERKILN_STATUS_PASSED_THROUGH = 2,
    // The input is no shader.
    SHADERKILN_STATUS_NOT_A_SHADER = 3,
    // The input is a PDB, and debug info is to be stripped. The output is empty.
    SHADERKILN_STATUS_LEFT_OUT = 4,
    // The input breaks its format, or passes a stated limit.
    SHADERKILN_STATUS_DAMAGED = -1,
    // What was asked for cannot be done to this input, or an argument is null.
    SHADERKILN_STATUS_REFUSED = -2,
    // A fault of shaderkiln. The context can still be used.
    SHADERKILN_STATUS_INTERNAL = -3,
} ShaderkilnStatus;

// Options, and memory that is reused from one shader to the next. One thread may use it at a time.
typedef struct ShaderkilnContext ShaderkilnContext;

// A shader that is ready for permutations. Any number of threads may use it at once, each with its own context.
typedef struct ShaderkilnOpenShader ShaderkilnOpenShader;

// The commonest options. All zeros is the safe default. This struct never grows: see `shaderkiln_set_option`.
typedef struct {
    // Pass names with commas between, or "none". Null for the default pipeline.
    const char *passes;
    // Of "debug", "reflection", "private" and "root-signature", those to drop, with commas between. May be null.
    const char *strip;
    // One of the `SHADERKILN_EMIT_` values.
    uint32_t emit;
    // Runs the shader before and after. A difference is an error.
    bool verify;
    // Signs every container, not only those that came in correctly signed.
    bool sign;
    // Converts DXBC to DXIL, which Direct3D 11 cannot load.
    bool convert_dxbc;
    // Shares the functions of a large module among threads. Without this the library starts none.
    bool parallel;
} ShaderkilnOptions;

// Some bytes. `data` may be null if `size` is zero.
typedef struct {
    // The first.
    const uint8_t *data;
    // How many.
    size_t size;
} ShaderkilnBuffer;

// The size of a shader's code.
typedef struct {
    // Instructions. Code that was not read has none.
    uint64_t instructions;
    // Casts that keep every bit.
    uint64_t casts;
} ShaderkilnCounts;

// A shader after optimization. Its pointers hold until the next call with the same context.
typedef struct {
    // What became of it.
    ShaderkilnStatus status;
    // What to ship. Unless the status is `CHANGED` or `LEFT_OUT` this is the input itself. After a failure it is the
    // input too, but empty if that was to be stripped or to change its form.
    ShaderkilnBuffer output;
    // The place and cause of a failure; or that a wrong digest was replaced; or why the code was kept; or empty.
    // UTF-8, never null.
    const char *message;
    // The input's code.
    ShaderkilnCounts before;
    // The output's code.
    ShaderkilnCounts after;
} ShaderkilnResult;

// A value for a field of a constant buffer, or for a placeholder. Both texts are as on the command line.
typedef struct {
    // Such as "Options.lights[2].kind", "Radius" or "id:3".
    const char *name;
    // Such as "4", "true" or "1,0.5,0.25".
    const char *value;
} ShaderkilnValue;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
const char *shaderkiln_version(void);

// A context with the default options. Free it with `shaderkiln_context_free`.
ShaderkilnContext *shaderkiln_context_new(void);

// Frees a context, and all that its results point to. Null is allowed.
void shaderkiln_context_free(ShaderkilnContext *context);

// Sets the options of later calls, and all others to their defaults. Gives null; or what is wrong, and then the
// options stay as they were. That text holds until the next call with the same context.
//
// # Safety
// Each string is null or ends in a zero.
const char *shaderkiln_set_options(ShaderkilnContext *context, const ShaderkilnOptions *options);

// Sets one option of later calls, by its name and value on the command line: "passes", "strip", "emit", and the
// switches "verify", "sign", "convert-dxbc" and "parallel", which take "true" or "false". Gives what
// `shaderkiln_set_options` gives. A library that is too old for an option says that it knows no such name.
//
// # Safety
// Each string is null or ends in a zero.
const char *shaderkiln_set_option(ShaderkilnContext *context, const char *name, const char *value);

// Optimizes one shader.
//
// # Safety
// `data` points to `size` bytes. They are not an output of this context: copy such an output first.
ShaderkilnResult shaderkiln_optimize(ShaderkilnContext *context, const uint8_t *data, size_t size);

// Optimizes `count` shaders, and writes a result for each. Groups of about 64 are faster than single shaders,
// because their digests are computed side by side.
//
// # Safety
// `inputs` and `results` each point to `count` elements. Each input is as for `shaderkiln_optimize`.
void shaderkiln_optimize_many(ShaderkilnContext *context,
                              const ShaderkilnBuffer *inputs,
                              size_t count,
                              ShaderkilnResult *results);

// Prepares a shader for permutations, with the context's options, and puts it in `shader`. It keeps nothing of the
// context or of `data`; free it with `shaderkiln_open_shader_free`. Gives null; or what is wrong, and then `shader`
// gets null. That text holds until the next call with the same context.
//
// # Safety
// `data` is as for `shaderkiln_optimize`. `shader` is null or points to room for a pointer.
const char *shaderkiln_prepare(ShaderkilnContext *context,
                               const uint8_t *data,
                               size_t size,
                               ShaderkilnOpenShader **shader);

// Frees a prepared shader. Null is allowed.
void shaderkiln_open_shader_free(ShaderkilnOpenShader *shader);

// Makes the permutation of `shader` that has these `count` values. The status is `CHANGED`, or else a failure whose
// output is empty. The options are those that the shader was prepared with.
//
// # Safety
// `values` points to `count` elements, whose strings are null or end in a zero.
ShaderkilnResult shaderkiln_specialize(ShaderkilnContext *context,
                                       const ShaderkilnOpenShader *shader,
                                       const ShaderkilnValue *values,
                                       size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SHADERKILN_H */
