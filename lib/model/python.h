/* The names that the PyTorch profiler gives to Python calls. */
#ifndef MODEL_PYTHON_H
#define MODEL_PYTHON_H

#include "stream/record.h"

#define PYTHON_MODULE_PREFIX "nn.Module: "

/* Sets `name`. If it is like "nn.Module: Linear_0", it also sets `module` and `module_id`. */
static inline void python_call_set_name(struct python_call *call, const struct text *name)
{
    call->name = name;
    if (!text_starts_with(name, PYTHON_MODULE_PREFIX))
        return;
    call->module = text_of(name->bytes + strlen(PYTHON_MODULE_PREFIX));
    const char *const last = strrchr(name->bytes, '_');
    if (!last || !parse_int(last + 1, &call->module_id))
        call->module_id = ABSENT;
}

#endif
