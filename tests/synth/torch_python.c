/* What with_stack records: Python's calls and returns, their names, and the modules' weights. */
#include <inttypes.h>

#include "base/text.h"
#include "torch.h"

enum { HASH_RECORD = 4, PARAMETER_RECORD = 5, CALL = 0, RETURN = 1, FIRST_ADDRESS = 1 << 30 };

#define EXIT_NAME "__torch_npu_profiler_python_tracer_exit"
#define WEIGHT "0x10;0x%" PRIx64 ";float;4;8,16;16,1;20;0"

static struct {
    struct torch_file events, names, parameters;
    struct map known;
    uint32_t thread;
    uint64_t exit_key;
} tracer;

/* Returns whether the name is new. */
static bool declare(uint64_t key, const char *name)
{
    if (map_put(&tracer.known, key, &tracer))
        return false;
    const size_t start = torch_begin_record(&tracer.names, HASH_RECORD);
    torch_add_u64(&tracer.names, key);
    torch_add_text(&tracer.names, 1 + tracer.names.is_old, "", name);
    torch_end_record(&tracer.names, start);
    return true;
}

static void add_event(int64_t ns, uint64_t key, char tag)
{
    torch_add_time(&tracer.events, ns);
    torch_add_u64(&tracer.events, tracer.thread);
    torch_add_u64(&tracer.events, tracer.events.capture->pid);
    torch_add_u64(&tracer.events, key);
    buffer_add_char(&tracer.events.output.buffer, tag);
    output_drain(&tracer.events.output);
}

void python_call(int64_t ns, const char *name)
{
    const uint64_t key = name_hash(name);
    declare(key, name);
    add_event(ns, key, CALL);
}

void python_call_module(int64_t ns, const char *name, int64_t instance)
{
    const int64_t address = FIRST_ADDRESS + instance * 512;
    const char *const text = text_format("%s######%" PRId64, name, address)->bytes;
    const uint64_t key = name_hash(text);
    if (declare(key, text)) {
        const size_t start = torch_begin_record(&tracer.parameters, PARAMETER_RECORD);
        torch_add_u64(&tracer.parameters, key);
        torch_add_text(&tracer.parameters, 1 + tracer.parameters.is_old, "weight)",
                       text_format(WEIGHT ")", address)->bytes);
        torch_end_record(&tracer.parameters, start);
    }
    add_event(ns, key, CALL);
}

void python_return(int64_t ns)
{
    add_event(ns, tracer.exit_key, RETURN);
}

void python_open(const struct torch_file *like, uint32_t thread)
{
    torch_file_open(&tracer.events, like, "FRAMEWORK/torch.python_tracer_func");
    torch_file_open(&tracer.names, like, "FRAMEWORK/torch.python_tracer_hash");
    torch_file_open(&tracer.parameters, like, "FRAMEWORK/torch.param_tensor_info");
    tracer.thread = thread;
    tracer.exit_key = name_hash(EXIT_NAME);
    declare(tracer.exit_key, EXIT_NAME);
    python_return(NS_PER_MS); /* from the profiler's start() */
}

/* The frames that were open at the start come last. */
void python_close(void)
{
    python_call(NS_PER_MS - 2 * NS_PER_US, "train.py(40): <module>");
    python_call(NS_PER_MS - NS_PER_US, "torch_npu/profiler/profiler.py(259): start");
    output_close(&tracer.events.output);
    output_close(&tracer.names.output);
    output_close(&tracer.parameters.output);
    map_free(&tracer.known, NULL);
}
