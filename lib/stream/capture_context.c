#include "stream/capture_context.h"

#include "base/memory.h"

void capture_context_clear(struct capture_context *context)
{
    if (context->has_capture)
        free((void *)context->capture);
    for (size_t i = 0; i < context->device_count; i++)
        free(context->devices[i]);
    for (size_t i = 0; i < context->metric_count; i++)
        free(context->metrics[i]);
    for (size_t i = 0; i < context->group_count; i++)
        free(context->groups[i]);
    free(context->groups);
    free(context->devices);
    free(context->metrics);
    *context = (struct capture_context){.capture = &capture_blank};
}

const char *capture_context_add(struct capture_context *context, const struct record *record)
{
    if (record->kind == KIND_CAPTURE) {
        capture_context_clear(context);
        context->has_capture = true;
        context->capture = xmemdup(record, record_size(record));
        if (!parse_int(text_or(context->capture->origin, "0"), &context->origin_ns))
            return "a capture's origin is not a whole number";
    } else if (context->device_count + context->metric_count + context->group_count >=
               CAPTURE_CONTEXT_ITEMS_MAX) {
        return "a capture is over the limit of 4096 devices, metrics and groups";
    } else if (record->kind == KIND_PARALLEL_GROUP) {
        *APPEND(context->groups, context->group_count) = xmemdup(record, record_size(record));
    } else if (record->kind == KIND_DEVICE) {
        *APPEND(context->devices, context->device_count) = xmemdup(record, record_size(record));
    } else if (record->kind == KIND_METRIC && as_metric(record)->field) {
        *APPEND(context->metrics, context->metric_count) = xmemdup(record, record_size(record));
    }
    return NULL;
}

const struct device *capture_device(const struct capture_context *context, int64_t number)
{
    for (size_t i = 0; i < context->device_count; i++) {
        if (context->devices[i]->device == number)
            return context->devices[i];
    }
    return &device_blank;
}
