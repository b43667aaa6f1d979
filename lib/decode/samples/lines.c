#include "decode/samples/lines.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/raw/slices.h"

enum { LINE_MAX_SIZE = 32 << 10 };

struct misses {
    int64_t count, first_offset;
};

/* `room` gets the line twice: unchanged, and split into words. */
static struct line split(const uint8_t *bytes, size_t size, char *room)
{
    for (; size && *bytes <= ' '; size--)
        bytes++;
    while (size && bytes[size - 1] <= ' ')
        size--;
    struct line line = {.text = room};
    char *const words = room + size + 1;
    for (size_t i = 0; i < size; i++) {
        const bool is_space = bytes[i] <= ' ';
        room[i] = (char)(is_space ? ' ' : bytes[i]);
        words[i] = (char)(is_space ? 0 : bytes[i]);
        if (!is_space && (i == 0 || !words[i - 1]) && line.count < LINE_WORDS_MAX)
            line.words[line.count++] = words + i;
    }
    room[size] = words[size] = '\0';
    return line;
}

/* The size of the next line with its newline; of a piece of it, if it is too long; 0 at the end. */
static size_t next_size(struct input *input)
{
    const size_t available = MIN(input_fill(input, LINE_MAX_SIZE), LINE_MAX_SIZE);
    const uint8_t *const newline = available ? memchr(input_bytes(input), '\n', available) : NULL;
    return newline ? (size_t)(newline - input_bytes(input)) + 1 : available;
}

static struct place place_of(const struct source *source, const struct misses *misses)
{
    return source_place(source, misses->first_offset, misses->count);
}

/* A single zero may separate the words of a command line. */
static bool has_zeros(const uint8_t *bytes, size_t size)
{
    return bytes && memmem(bytes, size, "\0\0\0\0", 4);
}

static void read_run(struct source *source, struct input *input)
{
    const struct line_format *const format = source->family->format;
    char *const room = xmalloc(2 * ((size_t)LINE_MAX_SIZE + 1));
    struct misses misses[LINE_BROKEN + 1] = {{0}};
    for (size_t size; (size = next_size(input)); input_consume(input, size)) {
        const struct line line = split(input_bytes(input), size, room);
        const bool has_hole = has_zeros(input_bytes(input), size);
        if (!line.count && !has_hole)
            continue;
        const bool is_complete =
            !has_hole && (input_bytes(input)[size - 1] == '\n' || format->detects_cut_lines);
        struct misses *const tally =
            &misses[is_complete ? format->take(source, &line) : LINE_BROKEN];
        if (!tally->count++)
            tally->first_offset = input->offset;
    }
    free(room);
    if (misses[LINE_FOREIGN].count)
        decoder_note(source->decoder, "unknown_line", place_of(source, &misses[LINE_FOREIGN]),
                     "%" PRId64 " line(s) of other types were not read",
                     misses[LINE_FOREIGN].count);
    if (misses[LINE_BROKEN].count)
        decoder_damage(source->decoder, "corrupt_line", place_of(source, &misses[LINE_BROKEN]),
                       "%" PRId64 " line(s) are not complete %s samples, and were skipped",
                       misses[LINE_BROKEN].count, source->family->name);
}

void lines_read(struct source *source, struct input *input)
{
    read_by_runs(source, input, read_run);
}

void lines_peek(struct source *source, size_t count,
                bool (*look)(void *context, const struct line *line), void *context)
{
    char *const room = xmalloc(2 * ((size_t)LINE_MAX_SIZE + 1));
    struct slice_reader reader;
    struct input input;
    slice_reader_open(&reader, source, false);
    slice_reader_as_input(&reader, &input);
    for (size_t size; count-- && (size = next_size(&input)); input_consume(&input, size)) {
        const struct line line = split(input_bytes(&input), size, room);
        if (line.count && !look(context, &line))
            break;
    }
    input_close(&input);
    slice_reader_close(&reader);
    free(room);
}

static int64_t number_in(const char *text, size_t size, int scale)
{
    int64_t value = 0;
    return parse_decimal(text, size, scale, &value, NULL) && value >= 0 ? value : ABSENT;
}

int64_t line_scaled(const struct line *line, size_t index, int scale)
{
    return index < line->count ? number_in(line->words[index], strlen(line->words[index]), scale)
                               : ABSENT;
}

int64_t monotonic_time(const struct source *source, const char *word)
{
    const char *const colon = strchr(word, ':');
    const char *const rest = colon ? colon + 1 : word;
    const int64_t seconds_ns = colon ? number_in(word, (size_t)(colon - word), 9) : 0;
    const int64_t ns = number_in(rest, strlen(rest), 0);
    if (seconds_ns == ABSENT || ns == ABSENT)
        return ABSENT;
    return sample_time(source, MONOTONIC_NS, (uint64_t)add_clamped(seconds_ns, ns));
}

bool process_stat_parse(const struct line *line, struct process_stat *stat)
{
    /* The fields, counted from the name. */
    enum { USER = 12, SYSTEM, CHILDREN_USER, CHILDREN_SYSTEM, MAPPED = 21, CPU = 37 };
    size_t name = line->count - 1; /* it may hold spaces and brackets */
    while (name && !strchr(line->words[name], ')'))
        name--;
    const int64_t user = line_int(line, name + USER), system = line_int(line, name + SYSTEM);
    *stat =
        (struct process_stat){line_int(line, 0),
                              add_clamped(user, system),
                              add_clamped(or_else(line_int(line, name + CHILDREN_USER), 0),
                                          or_else(line_int(line, name + CHILDREN_SYSTEM), 0)),
                              line_int(line, name + CPU),
                              add_clamped(user, or_else(line_int(line, name + CHILDREN_USER), 0)),
                              line_int(line, name + MAPPED)};
    return name && stat->id != ABSENT && user != ABSENT && system != ABSENT;
}
