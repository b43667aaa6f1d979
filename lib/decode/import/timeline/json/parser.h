/*
 * Follows the structure of a timeline through yajl's callbacks, and stores each event. read.c gives
 * yajl its bytes, and decides how to continue when yajl or a callback stops.
 */
#ifndef DECODE_IMPORT_TIMELINE_JSON_PARSER_H
#define DECODE_IMPORT_TIMELINE_JSON_PARSER_H

#include <yajl/yajl_parse.h>

#include "decode/import/timeline/json/event_builder.h"

enum level { OUTSIDE, IN_DOCUMENT, IN_LIST, IN_EVENT, IN_ARGUMENTS };

/* Why a callback stopped the parser. */
enum stop { TOO_DEEP, LIST_IN_LIST, IS_DOCUMENT, IS_EVENT, BAD_EVENT, READ_AHEAD };

struct parser {
    struct timeline_import *import;
    struct input *input;
    yajl_handle yajl;
    enum level level;
    enum stop stop;
    int64_t offset; /* of the bytes that yajl gets next, or is working on */
    int64_t quiet_since;
    struct checkpoint {
        int64_t offset; /* ABSENT if its bytes are not held */
        enum level level;
    } checkpoint;
    int64_t repaired_offset, reread_offset; /* checkpoints that have had their second try */
    bool is_repairing, is_searching;
    bool is_wrapped, is_at_events, is_at_base, has_list, has_event_builder;
    bool is_kineto; /* its other keys are only the settings of the profiler */
    bool is_at_job, is_at_rank, is_at_world_size;
    int64_t base_ns;      /* of the document */
    size_t nesting;       /* within a value that is kept as text, or skipped */
    struct buffer nested; /* that text */
    struct buffer fixed, unread_keys;
    struct event_builder event_builder;
};

static inline struct place place_at(const struct parser *parser, int64_t offset)
{
    return (struct place){parser->input->name, offset, ABSENT};
}

/* A new yajl starts at `offset`, which is held: outside all JSON, or in the list of events. */
void parser_start(struct parser *parser, int64_t offset, enum level level);

/* The same after READ_AHEAD: it continues behind the last event that was stored. */
void parser_resume(struct parser *parser);

#endif
