/*
 * Writes a timeline as several files (pieces). Each piece has one time range and the metadata that
 * it needs. Events may come in any order. They wait in $TMPDIR until the last one is added.
 */
#ifndef FORMAT_TIMELINE_PIECES_H
#define FORMAT_TIMELINE_PIECES_H

#include "base/number.h"

/* The metadata of a process or a lane. Like an event, its JSON starts with a comma. */
struct heading {
    struct heading *parent, *next; /* only a lane has a parent */
    union {
        void *owner;    /* the lane or process, until the heading is used */
        int64_t offset; /* private: of its JSON, from then on */
    };
    int64_t piece, instant; /* private: where it was last written, and last counted */
    uint32_t size;          /* private */
    bool is_used;
};

/* Where an event belongs. All parts of a flow have the same times. */
struct piece_position {
    int64_t time_ns;  /* ABSENT is the first piece */
    int64_t needs_ns; /* it is left out of a piece that starts later than this */
    bool opens_flow;
};

static inline struct piece_position position_at(int64_t time_ns)
{
    return (struct piece_position){time_ns, INT64_MAX, false};
}

/* A zeroed plan makes one piece. */
struct split_plan {
    int64_t cap_bytes;
    int64_t open_seconds; /* or: as few pieces as open this fast, by msprof's estimate */
    int64_t floor_bytes;  /* a smaller timeline is not split */
};

/* msprof's strategies 0 and 1. */
static inline int64_t seconds_of_strategy(int64_t strategy)
{
    return strategy ? 10 : 30;
}

/* Reads msprof_slice.json. */
bool split_plan_read(const char *path, struct split_plan *plan);

/* With a date, the files have msprof's names. */
struct pieces *pieces_new(struct split_plan plan, const char *folder, const char *file_date);
void pieces_free(struct pieces *pieces);

/* The number of devices affects the estimate. */
void pieces_count_devices(struct pieces *pieces, size_t count);

/* Call it once for a heading, before its first event. It must stay valid until the pieces are
 * written. */
void pieces_add_heading(struct pieces *pieces, struct heading *heading, const char *json,
                        size_t size);
void pieces_add(struct pieces *pieces, struct heading *heading, struct piece_position position,
                const char *json, size_t size);

/* It also removes files that an earlier run left under these names. */
void pieces_write(struct pieces *pieces);

#endif
