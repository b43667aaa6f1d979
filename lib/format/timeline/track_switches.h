/*
 * Implements msprof's --reports: switches that select the processes of a timeline. A set of
 * switches is a comma-separated text with the names of those that are on. Null shows everything.
 *
 * Tracks do not need to know about switches. A process is mapped to its switch by number or by
 * name. If the table has neither, the process is the application's own, and its switch is
 * "msproftx".
 */
#ifndef FORMAT_TIMELINE_TRACK_SWITCHES_H
#define FORMAT_TIMELINE_TRACK_SWITCHES_H

#include "stream/kinds.h"

bool track_switches_read(const char *path, const struct text **tracks);

/* Returns the switches that are on in both sets. */
const struct text *track_switches_intersect(const struct text *a, const struct text *b);

static inline bool track_switches_show(const struct text *tracks, const char *name)
{
    return !tracks || list_contains(tracks->bytes, name);
}

/* The switch of Ascend Hardware. The functions below return this exact pointer for it. */
extern const char track_switch_of_hardware[];

const char *track_switch_of_layer(const char *name, int64_t order);

/* Use this for the processes of a file, whose numbers differ between releases. */
const char *track_switch_of_process(const struct text *name, const struct text *label);
const char *track_switch_of_lane(const char *of_process, const struct text *name);

/* These return the switch for what is drawn inside Ascend Hardware, or null if it has none. */
const char *track_switch_of_kind(const struct text *kind);
const char *track_switch_of_event(const struct event *event);

#endif
