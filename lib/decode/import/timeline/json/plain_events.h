/*
 * A fast path for the events that make up nearly all of a large timeline. An event is plain if it
 * is valid JSON in which each value is a string without escapes, a number without an exponent, or
 * an "args" object of such values. All other bytes, valid or not, are left to yajl.
 */
#ifndef DECODE_IMPORT_TIMELINE_JSON_PLAIN_EVENTS_H
#define DECODE_IMPORT_TIMELINE_JSON_PLAIN_EVENTS_H

#include "decode/import/timeline/json/event_builder.h"

/*
 * The bytes must follow an event in a list. Stores the plain events at their start, and returns the
 * size up to the closing brace of the last one. It may stop early near the end of the bytes.
 */
size_t store_plain_events(struct timeline_import *import, struct event_builder *event_builder,
                          const uint8_t *bytes, size_t size);

#endif
