#include "derive/hwts/state.h"

enum { STREAMS_MAX = 1 << 17 };

struct join_device *joining_device(struct joining *joining, int64_t id)
{
    struct join_device *const device = map_obtain(&joining->devices, (uint64_t)id, sizeof *device);
    if (!device->record) {
        if (joining->devices.count > CAPTURE_CONTEXT_ITEMS_MAX)
            fatal("a capture is over the limit of %d devices", CAPTURE_CONTEXT_ITEMS_MAX);
        device->record = capture_device(joining->context, id);
        device->mhz = ABSENT_REAL;
        device->gap_ns = ABSENT;
    }
    return device;
}

struct task_stream *joining_stream(struct joining *joining, int64_t device, int64_t id)
{
    struct task_stream *stream = joining->last_stream;
    if (stream && stream->id == id && stream->device_id == device)
        return stream;
    if (joining_device(joining, device)->record->has_long_ids == true)
        id = ABSENT;
    stream = map_obtain(&joining->streams, map_pair(device, or_else(id, -1)), sizeof *stream);
    if (!stream->device) {
        if (joining->streams.count > STREAMS_MAX)
            fatal("a capture is over the limit of %d streams", STREAMS_MAX);
        stream->device = joining_device(joining, device);
        stream->device_id = device;
        stream->id = id;
        stream->last_finished_ns = stream->destroyed_ns = stream->last_run.launch_ns = ABSENT;
        stream->host_batches.is_off = stream->device_batches.is_off = id == ABSENT;
        TAILQ_INIT(&stream->graph.launches);
    }
    return joining->last_stream = stream;
}
