/*
 * msprof's --reports: switches that say which processes a timeline shows. A set of them is a text
 * with the names of those that are on, between commas; null shows everything.
 *
 * Tracks need not know of this. A process falls under its switch by its number or its name, and
 * one that has neither in the table is the application's own, which is "msproftx".
 */
#ifndef FORMAT_TIMELINE_TRACK_SWITCHES_H
#define FORMAT_TIMELINE_TRACK_SWITCHES_H

#include "stream/kinds.h"

bool track_switches_read(const char *path, const struct text **tracks);

/* The switches that are on in both. */
const struct text *track_switches_intersect(const struct text *a, const struct text *b);

static inline bool track_switches_show(const struct text *tracks, const char *name)
{
    return !tracks || list_contains(tracks->bytes, name);
}

/* The switch of Ascend Hardware, which the functions below return by this address. */
extern const char track_switch_of_hardware[];

const char *track_switch_of_layer(const char *name, int64_t order);

/* For the processes of a file, whose numbers differ between releases. */
const char *track_switch_of_process(const struct text *name, const struct text *label);
const char *track_switch_of_lane(const char *of_process, const struct text *name);

/* The switch for what these draw inside Ascend Hardware; null if it has none of its own. */
const char *track_switch_of_kind(const struct text *kind);
const char *track_switch_of_event(const struct event *event);

#endif
