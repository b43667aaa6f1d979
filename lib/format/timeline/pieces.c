/* Pieces are filled in the order of time, an instant at a time, so that a cut is a time. */
#include "format/timeline/pieces.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/io/earlier_files.h"
#include "base/io/output.h"
#include "base/memory.h"
#include "base/spill/sorter.h"
#include "base/spill/spill.h"

enum { CHUNK_MAX = 32 << 10, CLOSING_SIZE = 3, SORT_BUDGET = 8 << 20, HEADINGS_BUDGET = 1 << 20 };

#define PIECE_NAMES "piece_+([0-9]).json"

/* An event; or, since the sorter takes only small items, a part of one. */
struct chunk {
    struct heading *heading; /* null in a later part */
    int64_t needs_ns;
    uint32_t event_size;
    uint16_t size;
    bool opens_flow;
    char json[];
};

struct pieces {
    struct split_plan plan;
    char *folder, *file_date;
    struct sorter chunks;
    struct buffer headings; /* their JSON, after the bytes that are in the file */
    int64_t headings_spilled;
    int headings_fd;
    int64_t bytes, events, lanes, devices; /* of all pieces */
    int64_t events_per_piece;
    bool is_single_file;

    struct output output;
    int64_t count; /* with the one that is open */
    int64_t start_ns, size, event_count;
    struct spool instant;
    int64_t instant_count, flows_left_out;
};

struct pieces *pieces_new(struct split_plan plan, const char *folder, const char *file_date)
{
    const struct pieces pieces = {.plan = plan,
                                  .folder = xstrdup(folder),
                                  .file_date = file_date ? xstrdup(file_date) : NULL,
                                  .chunks.budget = SORT_BUDGET,
                                  .bytes = CLOSING_SIZE};
    return xmemdup(&pieces, sizeof pieces);
}

void pieces_free(struct pieces *self)
{
    sorter_free(&self->chunks);
    spool_free(&self->instant);
    buffer_free(&self->headings);
    if (self->headings_spilled)
        close(self->headings_fd);
    free(self->folder);
    free(self->file_date);
    free(self);
}

void pieces_count_devices(struct pieces *self, size_t count)
{
    self->devices = MAX(self->devices, (int64_t)count);
}

void pieces_add_heading(struct pieces *self, struct heading *heading, const char *json, size_t size)
{
    struct buffer *const headings = &self->headings;
    heading->offset = self->headings_spilled + (int64_t)headings->size;
    heading->size = (uint32_t)size;
    self->bytes += (int64_t)size;
    self->lanes += heading->parent != NULL;
    buffer_add(headings, json, size);
    if (headings->size < HEADINGS_BUDGET)
        return;
    if (!self->headings_spilled)
        self->headings_fd = spill_open();
    spill_write(self->headings_fd, headings->bytes, headings->size, self->headings_spilled);
    self->headings_spilled += (int64_t)headings->size;
    headings->size = 0;
}

void pieces_add(struct pieces *self, struct heading *heading, struct piece_position position,
                const char *json, size_t size)
{
    self->bytes += (int64_t)size;
    self->events += size > 0;
    union {
        struct chunk chunk;
        char bytes[sizeof(struct chunk) + CHUNK_MAX];
    } room;
    size_t done = 0;
    do {
        const size_t step = MIN(size - done, CHUNK_MAX);
        room.chunk = (struct chunk){done ? NULL : heading, position.needs_ns, (uint32_t)size,
                                    (uint16_t)step, position.opens_flow && !done};
        memcpy(room.bytes + offsetof(struct chunk, json), json + done, step);
        sorter_push(&self->chunks, position.time_ns, &room, sizeof room.chunk + step);
        done += step;
    } while (done < size);
}

/* msprof's estimate of the seconds that chrome://tracing takes over that many of the events. */
static double seconds_to_open(const struct pieces *self, int64_t events)
{
    const double weight = (double)events * ceil((double)self->bytes / (double)self->events / 80);
    const double per_lane = 7 * weight / 36e6 + 5.1;
    const int64_t device_factor = 1 + self->devices / 2;
    return (per_lane * (double)self->lanes / 1000 + 9 * weight / 2e6) * (double)device_factor;
}

static int64_t events_per_piece(const struct pieces *self)
{
    const double limit = (double)self->plan.open_seconds;
    if (!self->plan.open_seconds || !self->events)
        return INT64_MAX;
    if (seconds_to_open(self, 1) >= limit) {
        diag_note("%s: with %" PRId64 " lanes, no piece would open in %" PRId64
                  " s; use --split to split by size",
                  self->folder, self->lanes, self->plan.open_seconds);
        return INT64_MAX;
    }
    for (int64_t count = 1;; count++) {
        const int64_t events = (self->events + count - 1) / count;
        if (seconds_to_open(self, events) < limit)
            return events;
    }
}

static char *path_of(const struct pieces *self, int64_t index, bool is_single_file)
{
    if (!self->file_date)
        return xformat("%s/piece_%04" PRId64 ".json", self->folder, index);
    if (is_single_file)
        return xformat("%s/msprof_%s.json", self->folder, self->file_date);
    return xformat("%s/msprof_slice_%" PRId64 "_%s.json", self->folder, index, self->file_date);
}

static void close_piece(struct pieces *self)
{
    buffer_add_string(&self->output.buffer, self->size > CLOSING_SIZE ? "\n]\n" : "[]\n");
    if (self->output.path)
        output_close(&self->output);
    buffer_free(&self->output.buffer);
}

static void next_piece(struct pieces *self, int64_t start_ns)
{
    if (self->count)
        close_piece(self);
    char *const path = path_of(self, self->count++, self->is_single_file);
    if (!failed())
        output_open(&self->output, path);
    free(path);
    self->start_ns = start_ns;
    self->size = CLOSING_SIZE;
    self->event_count = 0;
}

static void put(struct pieces *self, const char *json, size_t size)
{
    if (!size || failed())
        return;
    struct buffer *const out = &self->output.buffer;
    buffer_add(out, json, size);
    if (self->size == CLOSING_SIZE)
        out->bytes[out->size - size] = '[';
    self->size += (int64_t)size;
    output_drain(&self->output);
}

static void put_heading(struct pieces *self, struct heading *heading)
{
    if (!heading || heading->piece == self->count)
        return;
    put_heading(self, heading->parent);
    heading->piece = self->count;
    if (!heading->size)
        return;
    if (heading->offset >= self->headings_spilled) {
        put(self, self->headings.bytes + (heading->offset - self->headings_spilled), heading->size);
        return;
    }
    char *const json = xmalloc(heading->size);
    spill_read(self->headings_fd, json, heading->size, heading->offset);
    put(self, json, heading->size);
    free(json);
}

static bool has_room(const struct pieces *self, const struct chunk *chunk)
{
    int64_t size = self->size + chunk->event_size;
    for (const struct heading *at = chunk->heading; at && at->piece != self->count; at = at->parent)
        size += at->size;
    return size <= self->plan.cap_bytes;
}

/* What an instant adds to the piece that is open, and to a new one. */
struct price {
    int64_t here, in_new_piece;
};

static struct price take_instant(struct pieces *self, int64_t time_ns)
{
    struct price price = {0};
    int64_t key = 0;
    self->instant_count++;
    for (const struct chunk *chunk; (chunk = sorter_peek(&self->chunks, &key)) && key == time_ns;
         sorter_pop(&self->chunks)) {
        const size_t size = sizeof *chunk + chunk->size;
        memcpy(spool_push(&self->instant, size), chunk, size);
        if (chunk->needs_ns < self->start_ns)
            continue;
        price.here += chunk->size;
        price.in_new_piece += chunk->needs_ns < time_ns ? 0 : chunk->size;
        for (struct heading *at = chunk->heading; at && at->instant != self->instant_count;
             at = at->parent) {
            at->instant = self->instant_count;
            price.here += at->piece == self->count ? 0 : at->size;
            price.in_new_piece += at->size;
        }
    }
    return price;
}

/* An instant that fills more than a piece is cut wherever it must be, and keeps no flow. */
static void put_instant(struct pieces *self, bool is_outsize)
{
    for (const struct chunk *chunk; !failed() && (chunk = spool_peek(&self->instant));
         spool_pop(&self->instant)) {
        self->event_count += chunk->heading && chunk->size;
        if (chunk->needs_ns < self->start_ns) {
            self->flows_left_out += chunk->opens_flow;
            continue;
        }
        if (is_outsize && chunk->heading && !has_room(self, chunk)) {
            if (self->size > CLOSING_SIZE)
                next_piece(self, self->start_ns);
            if (!has_room(self, chunk))
                fail("%s: one event and its metadata do not fit in a piece of %" PRId64
                     " bytes; raise the size",
                     self->folder, self->plan.cap_bytes);
        }
        put_heading(self, chunk->heading);
        put(self, chunk->json, chunk->size);
    }
}

static void place_instant(struct pieces *self, int64_t time_ns)
{
    const struct price price = take_instant(self, time_ns);
    const bool fits = self->size + price.here <= self->plan.cap_bytes;
    if (self->size > CLOSING_SIZE && price.here &&
        (!fits || self->event_count >= self->events_per_piece))
        next_piece(self, time_ns);
    const bool is_outsize = !fits && CLOSING_SIZE + price.in_new_piece > self->plan.cap_bytes;
    if (!fits)
        self->start_ns = is_outsize ? add_clamped(time_ns, 1) : time_ns;
    put_instant(self, is_outsize);
}

void pieces_write(struct pieces *self)
{
    const bool is_small = self->bytes < self->plan.floor_bytes;
    if (is_small || !self->plan.cap_bytes)
        self->plan.cap_bytes = INT64_MAX;
    self->events_per_piece = is_small ? INT64_MAX : events_per_piece(self);
    self->is_single_file =
        self->bytes <= self->plan.cap_bytes && self->events <= self->events_per_piece;
    next_piece(self, ABSENT);
    for (int64_t time_ns = 0; !failed() && sorter_peek(&self->chunks, &time_ns);)
        place_instant(self, time_ns);
    close_piece(self);
    if (failed())
        return;
    /* Under msprof's names, the timeline's writer does this for all of its files. */
    if (!self->file_date)
        remove_earlier_files(self->folder, PIECE_NAMES,
                             folder_keeps_marks(self->folder) ? NULL : PIECE_NAMES);
    if (!self->is_single_file)
        diag_note("%s: %" PRId64 " pieces; %" PRId64 " flow(s) between two pieces were left out",
                  self->folder, self->count, self->flows_left_out);
}
