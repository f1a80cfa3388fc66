// Runs many jobs through Microsoft's compiler library in one process. `tools/microsoft.py` is its front end.
//
// The arguments name the compiler's library and the validator's, which may be the same. After "ready", each line of the
// standard input is a job, with tabs between its words, and gets one line in answer: "ok DETAIL" or "error MESSAGE".
//
//   compile SOURCE OUTPUT OPTION...   HLSL to a container
//   assemble INPUT OUTPUT             text or bitcode to a container
//   disassemble INPUT OUTPUT          a container to DXC's listing
//   print INPUT OUTPUT                text or bitcode, as DXC's own LLVM reads and prints it
//   validate INPUT                    a container, text or bitcode; the detail is the digest that the validator gives it
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#define ROOT "Z:" // Wine's name for "/". Without it the compiler takes an absolute path for an option.
#else
#include <dlfcn.h>
#include <unistd.h>
#define ROOT ""
#endif

enum { MAX_WORDS = 256, MAX_LINE = 1 << 16, UTF8 = 65001, EDIT_IN_PLACE = 1, DIGEST_START = 4, DIGEST_END = 20 };

enum { SECONDS_PER_JOB = 15 };

typedef struct {
    uint32_t a;
    uint16_t b, c;
    uint8_t d[8];
} Guid;

// A COM object starts with its table of methods. These are the positions in the tables of dxcapi.h.
typedef struct {
    void **methods;
} Object;
enum { RELEASE = 2 };
enum { BLOB_POINTER = 3, BLOB_SIZE };
enum { RESULT_STATUS = 3, RESULT_OUTPUT, RESULT_ERRORS };
enum { LIBRARY_COPY_BLOB = 7, LIBRARY_INCLUDE_HANDLER = 9 };
enum { COMPILER_COMPILE = 3, COMPILER_DISASSEMBLE };
enum { VALIDATOR_VALIDATE = 3, ASSEMBLER_ASSEMBLE = 3, OPTIMIZER_RUN = 5 };

// All arguments are pointers or integers, which both 64-bit calling conventions pass alike whatever the prototype.
#define CALL(type, object, method, ...) ((type (*)(Object *, ...))(object)->methods[method])(object, ##__VA_ARGS__)

typedef struct {
    const void *bytes;
    size_t size;
    uint32_t encoding;
} Buffer;

static const Guid RESULT = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

typedef int32_t (*Factory)(const Guid *clsid, const Guid *iid, Object **object);
static Object *library, *compiler, *validator, *assembler, *optimizer;

static Object *create(Factory factory, Guid clsid, Guid iid) {
    Object *object = NULL;
    factory(&clsid, &iid, &object);
    return object;
}

static void release(Object *object) {
    if (object) CALL(uint32_t, object, RELEASE);
}

static Buffer contents(Object *blob) {
    return blob ? (Buffer){CALL(void *, blob, BLOB_POINTER), CALL(size_t, blob, BLOB_SIZE), 0} : (Buffer){"", 0, 0};
}

static Object *load(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file);
    rewind(file);
    char *bytes = malloc(size + 1);
    Object *blob = NULL;
    if (fread(bytes, 1, size, file) == size)
        CALL(int32_t, library, LIBRARY_COPY_BLOB, bytes, (uint32_t)size, UTF8, &blob);
    free(bytes);
    fclose(file);
    return blob;
}

// Writes `blob` to `path`, and answers.
static void save(Object *blob, const char *path, int is_text) {
    Buffer buffer = contents(blob);
    size_t size = is_text ? strnlen(buffer.bytes, buffer.size) : buffer.size;
    FILE *file = fopen(path, "wb");
    int is_saved = file && (fwrite(buffer.bytes, 1, size, file) == size) & (fclose(file) == 0);
    printf(is_saved ? "ok" : "error cannot write %s", path);
    release(blob);
}

// Gives the output of a call that succeeded. Otherwise answers with its messages, and gives NULL.
static Object *output_of(Object *result) {
    Object *blob = NULL;
    int32_t status = -1;
    if (result) {
        CALL(int32_t, result, RESULT_STATUS, &status);
        CALL(int32_t, result, status < 0 ? RESULT_ERRORS : RESULT_OUTPUT, &blob);
        release(result);
    }
    if (status >= 0) return blob;
    Buffer messages = contents(blob);
    printf("error ");
    for (const unsigned char *c = messages.bytes; messages.size-- && *c; c++) putchar(*c < ' ' ? ' ' : *c);
    release(blob);
    return NULL;
}

static Object *compile(Object *source, const char *path, char **options, int count) {
    static wchar_t pool[MAX_LINE + sizeof ROOT];
    const wchar_t *arguments[MAX_WORDS] = {pool};
    wchar_t *end = pool + (*path == '/' ? mbstowcs(pool, ROOT, sizeof ROOT) : 0);
    end += mbstowcs(end, path, strlen(path) + 1) + 1;
    for (int i = 0; i < count; i++) {
        arguments[i + 1] = end;
        end += mbstowcs(end, options[i], strlen(options[i]) + 1) + 1;
    }
    Object *includes = NULL, *result = NULL;
    Buffer text = contents(source);
    text.encoding = UTF8;
    CALL(int32_t, library, LIBRARY_INCLUDE_HANDLER, &includes);
    CALL(int32_t, compiler, COMPILER_COMPILE, &text, arguments, count + 1, includes, &RESULT, &result);
    release(includes);
    return output_of(result);
}

static Object *assemble(Object *module) {
    Object *result = NULL;
    CALL(int32_t, assembler, ASSEMBLER_ASSEMBLE, module, &result);
    return output_of(result);
}

static Object *disassemble(Object *container) {
    Object *result = NULL;
    Buffer bytes = contents(container);
    CALL(int32_t, compiler, COMPILER_DISASSEMBLE, &bytes, &RESULT, &result);
    return output_of(result);
}

static Object *print(Object *module) {
    const wchar_t *options[] = {L"-S"};
    Object *text = NULL;
    if (CALL(int32_t, optimizer, OPTIMIZER_RUN, module, options, 1, NULL, &text) < 0) printf("error not read");
    return text;
}

static void validate(Object *input) {
    Buffer bytes = contents(input);
    int is_container = bytes.size >= DIGEST_END && !memcmp(bytes.bytes, "DXBC", 4);
    Object *container = is_container ? input : assemble(input), *result = NULL;
    if (!container) return;
    // The validator accepts any digest. With a blank one, what comes back is its own.
    unsigned char *header = (unsigned char *)contents(container).bytes;
    memset(header + DIGEST_START, 0, DIGEST_END - DIGEST_START);
    CALL(int32_t, validator, VALIDATOR_VALIDATE, container, EDIT_IN_PLACE, &result);
    int32_t status = -1;
    if (result) CALL(int32_t, result, RESULT_STATUS, &status);
    if (status < 0) {
        output_of(result);
    } else {
        printf("ok ");
        for (int i = DIGEST_START; i < DIGEST_END; i++) printf("%02x", header[i]);
        release(result);
    }
    if (!is_container) release(container);
}

static void run(char **words, int count) {
    Object *input = count > 1 ? load(words[1]) : NULL, *output = NULL;
    int is_text = !strcmp(words[0], "disassemble") || !strcmp(words[0], "print");
    if (!input) printf("error cannot read the input");
    else if (!strcmp(words[0], "validate")) validate(input);
    else if (count < 3) printf("error no output is named");
    else if (!strcmp(words[0], "compile")) output = compile(input, words[1], words + 3, count - 3);
    else if (!strcmp(words[0], "assemble")) output = assemble(input);
    else if (!strcmp(words[0], "disassemble")) output = disassemble(input);
    else if (!strcmp(words[0], "print")) output = print(input);
    else printf("error unknown job");
    if (output) save(output, words[2], is_text);
    release(input);
}

// Ends the process if a job takes too long, as DXC can loop for ever.
#ifdef _WIN32
static void CALLBACK give_up(void *unused, BOOLEAN has_fired) {
    TerminateProcess(GetCurrentProcess(), 3);
}

static LONG CALLBACK end_on_crash(EXCEPTION_POINTERS *exception) {
    DWORD code = exception->ExceptionRecord->ExceptionCode;
    if (code == EXCEPTION_ACCESS_VIOLATION || code == EXCEPTION_STACK_OVERFLOW) give_up(NULL, TRUE);
    return EXCEPTION_CONTINUE_SEARCH;
}

static void limit_time(unsigned seconds) {
    static HANDLE timer;
    if (timer) DeleteTimerQueueTimer(NULL, timer, NULL);
    CreateTimerQueueTimer(&timer, NULL, give_up, NULL, 1000 * seconds, 0, WT_EXECUTEINTIMERTHREAD);
}
#else
#define limit_time alarm
#endif

static Factory open_library(const char *path) {
#ifdef _WIN32
    // DXC would catch a crash and go on in a broken state. Lines must end in "\n" alone.
    AddVectoredExceptionHandler(1, end_on_crash);
    _setmode(_fileno(stdout), _O_BINARY);
    return (Factory)(void *)GetProcAddress(LoadLibraryA(path), "DxcCreateInstance");
#else
    void *handle = dlopen(path, RTLD_LAZY);
    return handle ? (Factory)dlsym(handle, "DxcCreateInstance") : NULL;
#endif
}

int main(int argc, char **argv) {
    Factory factory = argc == 3 ? open_library(argv[1]) : NULL;
    Factory validators = factory ? open_library(argv[2]) : NULL;
    if (!validators) return fputs("usage: dxc_driver COMPILER_LIBRARY VALIDATOR_LIBRARY\n", stderr), 2;
    library = create(factory, (Guid){0x6245d6af, 0x66e0, 0x48fd, {0x80, 0xb4, 0x4d, 0x27, 0x17, 0x96, 0x74, 0x8c}},
                     (Guid){0xe5204dc7, 0xd18c, 0x4c3c, {0xbd, 0xfb, 0x85, 0x16, 0x73, 0x98, 0x0f, 0xe7}});
    compiler = create(factory, (Guid){0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}},
                      (Guid){0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}});
    assembler = create(factory, (Guid){0xd728db68, 0xf903, 0x4f80, {0x94, 0xcd, 0xdc, 0xcf, 0x76, 0xec, 0x71, 0x51}},
                       (Guid){0x091f7a26, 0x1c1f, 0x4948, {0x90, 0x4b, 0xe6, 0xe3, 0xa8, 0xa7, 0x71, 0xd5}});
    optimizer = create(factory, (Guid){0xae2cd79f, 0xcc22, 0x453f, {0x9b, 0x6b, 0xb1, 0x24, 0xe7, 0xa5, 0x20, 0x4c}},
                       (Guid){0x25740e2e, 0x9cba, 0x401b, {0x91, 0x19, 0x4f, 0xb4, 0x2f, 0x39, 0xf2, 0x70}});
    validator = create(validators, (Guid){0x8ca3e215, 0xf728, 0x4cf3, {0x8c, 0xdd, 0x88, 0xaf, 0x91, 0x75, 0x87, 0xa1}},
                       (Guid){0xa6e82bd2, 0x1fd7, 0x4826, {0x98, 0x11, 0x28, 0x57, 0xe7, 0x97, 0xf4, 0x9a}});
    if (!library || !compiler || !assembler || !optimizer || !validator) return fputs("a class is missing\n", stderr), 2;

    puts("ready");
    static char line[MAX_LINE];
    while (fflush(stdout), fgets(line, sizeof line, stdin)) {
        char *words[MAX_WORDS];
        int count = 0;
        for (char *word = strtok(line, "\t\r\n"); word && count < MAX_WORDS; word = strtok(NULL, "\t\r\n"))
            words[count++] = word;
        limit_time(SECONDS_PER_JOB);
        if (count) run(words, count);
        putchar('\n');
    }
    return 0;
}
