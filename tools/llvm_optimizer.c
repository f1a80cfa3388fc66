/* LLVM over many modules in one process, which is its best case: llvm_optimizer PASSES OUT FILE...
 * Text is written as text, and bitcode as bitcode. Nothing is verified. */

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>

static int fail(const char *path, const char *cause) {
    fprintf(stderr, "%s: %s\n", path, cause);
    return 1;
}

int main(int count, char **arguments) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    for (int index = 3; index < count; index++) {
        const char *passes = arguments[1], *path = arguments[index], *form = strrchr(path, '.');
        LLVMContextRef context = LLVMContextCreate();
        LLVMMemoryBufferRef input;
        LLVMModuleRef module;
        char *cause = "cannot be written", output[4096];
        if (LLVMCreateMemoryBufferWithContentsOfFile(path, &input, &cause) ||
            LLVMParseIRInContext2(context, input, &module, &cause))
            return fail(path, cause);
        LLVMErrorRef error = *passes ? LLVMRunPasses(module, passes, NULL, options) : NULL;
        if (error)
            return fail(path, LLVMGetErrorMessage(error));
        snprintf(output, sizeof output, "%s/%d%s", arguments[2], index, form);
        if (strcmp(form, ".ll") ? LLVMWriteBitcodeToFile(module, output) : LLVMPrintModuleToFile(module, output, &cause))
            return fail(output, cause);
        LLVMContextDispose(context);
        LLVMDisposeMemoryBuffer(input);
    }
    return 0;
}
