/* The files of a *_ascend_pt folder. torch.c follows the run, and tells the others what happens. */
#ifndef SYNTH_TORCH_H
#define SYNTH_TORCH_H

#include "base/io/output.h"
#include "collective.h"

/* torch_file.c: one file of FRAMEWORK. */
struct torch_file {
    struct output output;
    const struct capture *capture;
    bool is_old, stamps_monotonic;
};

/* `like` gives all but the output. `name` is a path from the *_ascend_pt folder. */
void torch_file_open(struct torch_file *file, const struct torch_file *like, const char *name);
void torch_add_u64(struct torch_file *file, uint64_t value);
void torch_add_time(struct torch_file *file, int64_t ns);
void torch_add_text(struct torch_file *file, int tag, const char *prefix, const char *text);

/* Old releases give all records one tag. Returns where the value starts. */
size_t torch_begin_record(struct torch_file *file, int tag);
void torch_end_record(struct torch_file *file, size_t start);

/* torch_python.c: calls and returns come in time order. A module's name is its class. */
void python_open(const struct torch_file *like, uint32_t thread);
void python_call(int64_t ns, const char *name);
void python_call_module(int64_t ns, const char *name, int64_t instance);
void python_return(int64_t ns);
void python_close(void);

/* torch_memory.c: blocks are released in the reverse order of allocation. */
void memory_open(const struct torch_file *like);
void memory_allocate(int64_t ns, uint32_t thread, int64_t size_bytes);
bool memory_release(int64_t ns, uint32_t thread);                  /* false if no block is held */
void memory_leak(int64_t ns, uint32_t thread, int64_t size_bytes); /* when no block is held */
void memory_use_workspace(int64_t ns, uint32_t thread);
void memory_close(void);

/* For a launch of a job's rank: lets the time pass in which PyTorch runs its op. */
void torch_before_launch(struct capture *capture);
void torch_before_collective(struct capture *capture);
void torch_after_collective(const struct capture *capture, const struct collective *op);

#endif
