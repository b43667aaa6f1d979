/* Converts a timeline's spans to records of other kinds. readings.c has a row for each process. */
#ifndef DECODE_IMPORT_TIMELINE_READINGS_READINGS_H
#define DECODE_IMPORT_TIMELINE_READINGS_READINGS_H

#include "decode/import/timeline/readings/launch_links.h"
#include "model/event.h"

struct step_trace {
    struct open_iteration *open; /* by start; their reduces may still come */
    size_t open_count;
    struct map last_ends; /* by device */
};

/* Zeroed for each capture. */
struct event_reader {
    struct decoder *decoder;
    int64_t *devices; /* all devices of the timeline */
    size_t device_count;
    struct launch_links launch_links;
    struct map comm_groups; /* its values are to free() */
    int64_t comm_ops;
    struct step_trace step_trace;
    struct memory_sample *memory; /* of the latest instant */
    size_t memory_count;
    struct user_range last_range; /* on the host */
};

struct reading {
    const char *processes; /* their names, separated by commas */
    char phase;            /* of the events that it reads */
    void (*read)(struct event_reader *reader, const struct event *event);
};

/* Events must come in order of start. Of events that start together, the longest comes first. */
void reader_add(struct event_reader *reader, const struct reading *reading,
                const struct event *event);

/*
 * Call it when all events before `time_ns` have been added. It writes the complete records, and
 * returns a safe watermark. INT64_MAX finishes and frees.
 */
int64_t reader_advance(struct event_reader *reader, int64_t time_ns);

/* The readings that have files of their own, and their parts of reader_advance(). */
void read_communication(struct event_reader *reader, const struct event *span);
void read_step_trace(struct event_reader *reader, const struct event *span);
void read_memory(struct event_reader *reader, const struct event *point);
int64_t step_trace_advance(struct event_reader *reader, int64_t time_ns);
void memory_advance(struct event_reader *reader, int64_t time_ns);

union torch_record {
    struct record head;
    struct torch_op op;
    struct torch_queue queue;
    struct python_call call;
    struct gc_pause pause;
};

/* Returns false unless the span is one of those that the PyTorch profiler adds to a timeline. */
bool torch_record_of(const struct event *span, union torch_record *record);

/* For viewers, prof-tojson renumbers the lanes, so only their names show the thread. */
int64_t event_thread(const struct event *event);

/* Never returns null. */
const struct reading *reading_for(const struct text *process);

/* Writes a record that repeats the span, and so is not drawn. It must not start before the span. */
void put_event_copy(struct event_reader *reader, const struct record *record);

/* Returns the number after the word, or ABSENT. */
int64_t number_after_word(const struct text *text, const char *word);

/* Returns null unless the value is a string. */
static inline const struct text *string_in(struct value value)
{
    return value.type == TYPE_STRING ? value.as.text : NULL;
}

/* Returns ABSENT unless the value is an integer, or a string that holds one. */
static inline int64_t integer_in(struct value value)
{
    int64_t number = ABSENT;
    if (value.type == TYPE_STRING)
        return parse_int(value.as.text->bytes, &number) ? number : ABSENT;
    return value.type && value_convert(&value, TYPE_INT) ? value.as.integer : ABSENT;
}

/* msprof writes -1, signed or unsigned, for a missing id. */
static inline int64_t id_in(struct value value)
{
    const int64_t id = integer_in(value);
    return id < 0 || id == UINT32_MAX ? ABSENT : id;
}

#endif
