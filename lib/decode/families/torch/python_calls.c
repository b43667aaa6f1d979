/*
 * torch.python_tracer_func: calls and returns, with the threads interleaved. It is the largest
 * file, so its calls are written as they are read, and not sorted. The first pass keeps the end of
 * each call that returns in a later chunk. With those, the second pass completes chunk after chunk.
 *
 * The frames that were open when profiling began come at the end of the file, outermost first.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/families/torch/python_names.h"
#include "decode/families/torch/tagged.h"
#include "model/python.h"

enum { EVENT_SIZE = 33, THREAD_AT = 8, KEY_AT = 24, TAG_AT = 32, LAST_TAG = 3 };
enum { THREADS_MAX = 1024, DEPTH_MAX = 1 << 16, INITIAL_FRAMES_MAX = 1024, NO_SLOT_IN_CHUNK = -1 };

enum action { SKIP, CALL, RETURN, INITIAL_CALL, INITIAL_RETURN };

struct frame {
    int64_t position; /* of its call among the file's events */
    int64_t id, slot; /* in the second pass: its python_call, if that still lacks its end */
};

struct initial_frame {
    uint64_t ticks, key;
};

struct module_instance {
    const struct text *name, *module;
    int64_t number;
};

struct python_thread {
    int64_t id;

    /* These start again in each pass. */
    uint64_t first_ticks, last_ticks;
    int64_t events;
    size_t depth, initial_returns;

    struct frame *frames;
    size_t capacity;
    struct initial_frame *initial; /* outermost first */
    uint64_t *initial_ends;        /* innermost first */
    size_t initial_count, initial_end_count;
    struct map instances;    /* struct module_instance, by key */
    uint64_t *instance_keys; /* in order of first call */
    size_t instance_count;
};

struct tracer {
    struct map threads;
    struct python_thread *last_thread;
    int64_t position, bad_events;
    struct sorter late_ends; /* ticks, by the position of the call */
    struct python_call *calls;
    size_t call_capacity;
};

static struct python_thread *thread_of(struct tracer *tracer, int64_t id)
{
    if (tracer->last_thread && tracer->last_thread->id == id)
        return tracer->last_thread;
    if (tracer->threads.count == THREADS_MAX && !map_get(&tracer->threads, (uint64_t)id))
        return NULL;
    tracer->last_thread = map_obtain(&tracer->threads, (uint64_t)id, sizeof *tracer->last_thread);
    tracer->last_thread->id = id;
    return tracer->last_thread;
}

/* Both passes see the same actions. Unless it is SKIP, the thread is tracer->last_thread. */
static enum action next_action(struct tracer *tracer, const uint8_t *event)
{
    const uint64_t ticks = load_u64(event);
    const int64_t id = load_i64(event + THREAD_AT);
    const bool is_call = event[TAG_AT] % 2 == 0;
    struct python_thread *const thread =
        event[TAG_AT] > LAST_TAG || ticks > TAGGED_TICKS_MAX || id < 0 ? NULL
                                                                       : thread_of(tracer, id);
    if (!thread || (is_call && thread->depth == DEPTH_MAX))
        return SKIP;
    if (is_call && thread->events && ticks <= thread->first_ticks && ticks < thread->last_ticks)
        return INITIAL_CALL;
    if (!thread->events++)
        thread->first_ticks = ticks;
    thread->last_ticks = MAX(thread->last_ticks, ticks);
    return is_call ? CALL : thread->depth ? RETURN : INITIAL_RETURN;
}

static void push_frame(struct python_thread *thread, struct frame frame)
{
    if (thread->depth == thread->capacity) {
        thread->capacity = MAX(2 * thread->capacity, 16);
        thread->frames = xrealloc(thread->frames, thread->capacity * sizeof frame);
    }
    thread->frames[thread->depth++] = frame;
}

static void meet_call(const struct source *source, struct python_thread *thread, uint64_t key)
{
    const struct python_name *const name = map_get(&source->decoder->python_names, key);
    if (name && name->is_module && !map_get(&thread->instances, key)) {
        map_obtain(&thread->instances, key, sizeof(struct module_instance));
        *APPEND(thread->instance_keys, thread->instance_count) = key;
    }
}

static uint64_t survey_events(struct source *source, const uint8_t *event, size_t count)
{
    struct tracer *const tracer = source->state;
    const int64_t chunk_position = tracer->position;
    uint64_t floor = TAGGED_TICKS_MAX;
    for (; count--; event += EVENT_SIZE, tracer->position++) {
        const enum action action = next_action(tracer, event);
        struct python_thread *const thread = tracer->last_thread;
        const uint64_t ticks = load_u64(event), key = load_u64(event + KEY_AT);
        if (action == CALL) {
            push_frame(thread, (struct frame){.position = tracer->position});
            meet_call(source, thread, key);
            floor = MIN(floor, ticks);
        } else if (action == RETURN) {
            const int64_t position = thread->frames[--thread->depth].position;
            if (position < chunk_position)
                sorter_push(&tracer->late_ends, position, &ticks, sizeof ticks);
        } else if (action == INITIAL_RETURN) {
            if (thread->initial_end_count < INITIAL_FRAMES_MAX)
                *APPEND(thread->initial_ends, thread->initial_end_count) = ticks;
        } else if (action == INITIAL_CALL && thread->initial_count < INITIAL_FRAMES_MAX) {
            *APPEND(thread->initial, thread->initial_count) = (struct initial_frame){ticks, key};
        } else {
            tracer->bad_events++;
        }
    }
    return floor;
}

/* `counts` has the number of instances so far, by class. */
static void number_instance(const struct source *source, struct python_thread *thread,
                            struct map *counts, uint64_t key)
{
    struct python_name *const name = map_get(&source->decoder->python_names, key);
    if (!name || !name->is_module)
        return;
    struct module_instance *const instance = map_obtain(&thread->instances, key, sizeof *instance);
    if (instance->name)
        return;
    int64_t *const count = map_obtain(counts, name->text->hash, sizeof *count);
    instance->number = (*count)++;
    instance->module = text_format("%s_%" PRId64, name->text->bytes, instance->number);
    instance->name = text_format(PYTHON_MODULE_PREFIX "%s", instance->module->bytes);
    name->module = name->module ? name->module : instance->module;
}

static void number_instances(const struct source *source, struct python_thread *thread)
{
    struct map counts = {0};
    for (size_t i = 0; i < thread->initial_count; i++)
        number_instance(source, thread, &counts, thread->initial[i].key);
    for (size_t i = 0; i < thread->instance_count; i++)
        number_instance(source, thread, &counts, thread->instance_keys[i]);
    map_free(&counts, free);
}

static struct python_call begin_call(const struct source *source,
                                     const struct python_thread *thread, uint64_t ticks,
                                     uint64_t key)
{
    const struct python_name *const name = map_get(&source->decoder->python_names, key);
    const struct module_instance *const instance =
        name && name->is_module ? map_get(&thread->instances, key) : NULL;
    struct python_call call = python_call_blank;
    call.start_ns = source_time(source, ticks);
    call.thread = thread->id;
    call.name = instance ? instance->name : name ? name->text : text_format("%" PRIu64, key);
    if (instance) {
        call.module = instance->module;
        call.module_id = instance->number;
    }
    return call;
}

static void end_call(const struct source *source, struct python_call *call, uint64_t ticks)
{
    call->duration_ns = MAX(source_time(source, ticks) - call->start_ns, 0);
}

static void put_initial_frames(struct source *source, const struct python_thread *thread)
{
    for (size_t i = 0; i < thread->initial_count; i++) {
        const size_t inner_frames = thread->initial_count - 1 - i;
        struct python_call call =
            begin_call(source, thread, thread->initial[i].ticks, thread->initial[i].key);
        end_call(source, &call,
                 inner_frames < thread->initial_end_count ? thread->initial_ends[inner_frames]
                                                          : thread->last_ticks);
        call.id = (int64_t)i;
        call.parent_id = i ? call.id - 1 : ABSENT;
        source_put(source, &call.head);
    }
}

/* A call that never returns ends with its thread's last event. */
static void finish_survey(struct source *source)
{
    struct tracer *const tracer = source->state;
    struct python_thread *thread;
    MAP_EACH (thread, &tracer->threads) {
        number_instances(source, thread);
        put_initial_frames(source, thread);
        while (thread->depth)
            sorter_push(&tracer->late_ends, thread->frames[--thread->depth].position,
                        &thread->last_ticks, sizeof thread->last_ticks);
        thread->events = 0;
        thread->last_ticks = 0;
    }
    tracer->position = 0;
    if (tracer->bad_events)
        decoder_damage(source->decoder, "bad_record",
                       (struct place){source_path(source), ABSENT, tracer->bad_events},
                       "%" PRId64 " call(s) or return(s) are corrupt, or are over the limit of %d "
                       "threads or %d nested calls, and were skipped",
                       tracer->bad_events, THREADS_MAX, DEPTH_MAX);
}

static int64_t caller_id(const struct python_thread *thread)
{
    if (thread->depth)
        return thread->frames[thread->depth - 1].id;
    return thread->initial_returns < thread->initial_count
               ? (int64_t)(thread->initial_count - thread->initial_returns) - 1
               : ABSENT;
}

static void add_call(struct source *source, const uint8_t *event, int64_t slot)
{
    struct tracer *const tracer = source->state;
    struct python_thread *const thread = tracer->last_thread;
    struct python_call *const call = &tracer->calls[slot];
    *call = begin_call(source, thread, load_u64(event), load_u64(event + KEY_AT));
    call->id = (int64_t)thread->initial_count + thread->events - 1;
    call->parent_id = caller_id(thread);
    const uint64_t *const end = sorter_peek_before(&tracer->late_ends, tracer->position + 1);
    push_frame(thread, (struct frame){tracer->position, call->id, end ? NO_SLOT_IN_CHUNK : slot});
    if (end) {
        end_call(source, call, *end);
        sorter_pop(&tracer->late_ends);
    }
}

static void decode_events(struct source *source, const uint8_t *event, size_t count)
{
    struct tracer *const tracer = source->state;
    if (count > tracer->call_capacity) {
        tracer->call_capacity = count;
        tracer->calls = xrealloc(tracer->calls, count * sizeof *tracer->calls);
    }
    int64_t calls = 0;
    for (; count--; event += EVENT_SIZE, tracer->position++) {
        const enum action action = next_action(tracer, event);
        struct python_thread *const thread = tracer->last_thread;
        if (action == CALL) {
            add_call(source, event, calls++);
        } else if (action == RETURN) {
            const int64_t slot = thread->frames[--thread->depth].slot;
            if (slot != NO_SLOT_IN_CHUNK)
                end_call(source, &tracer->calls[slot], load_u64(event));
        } else if (action == INITIAL_RETURN) {
            thread->initial_returns++;
        }
    }
    for (int64_t i = 0; i < calls; i++)
        source_put(source, &tracer->calls[i].head);
}

static void free_thread(void *value)
{
    struct python_thread *const thread = value;
    map_free(&thread->instances, free);
    free(thread->instance_keys);
    free(thread->initial_ends);
    free(thread->initial);
    free(thread->frames);
    free(thread);
}

static void free_tracer(void *state)
{
    struct tracer *const tracer = state;
    map_free(&tracer->threads, free_thread);
    sorter_free(&tracer->late_ends);
    free(tracer->calls);
}

const struct family torch_python_calls_family = {
    .name = "torch_python_tracer_func",
    .files = "torch.python_tracer_func",
    .sides = ON_HOST,
    .state_size = sizeof(struct tracer),
    .size = EVENT_SIZE,
    .is_never_blank = true,
    .survey_chunk = survey_events,
    .decode_chunk = decode_events,
    .finish = finish_survey,
    .free_state = free_tracer,
};
