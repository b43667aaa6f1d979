/* The nn.Module calls that are open on each thread. Use it in time order. Start with zeros. */
#ifndef DERIVE_MEM_OPEN_MODULES_H
#define DERIVE_MEM_OPEN_MODULES_H

#include "derive/mem/memory_events.h"

struct open_modules {
    struct map threads;
    int64_t last_thread;
};

void open_modules_add(struct open_modules *modules, const struct memory_event *call);

/* Returns a path, outermost first, or null. An absent thread is the last that called a module. */
const struct text *open_modules_path(struct open_modules *modules, int64_t thread, int64_t time_ns);

void open_modules_free(struct open_modules *modules);

#endif
