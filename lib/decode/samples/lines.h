/*
 * Reads samples that are written as text. A family gives a function that takes one line, split into
 * words. The lines that it cannot use are counted, and reported once for each file.
 */
#ifndef DECODE_SAMPLES_LINES_H
#define DECODE_SAMPLES_LINES_H

#include "decode/samples/sample.h"

enum { LINE_WORDS_MAX = 96 };

struct line {
    const char *text; /* without the white space around it; never empty */
    const char *words[LINE_WORDS_MAX];
    size_t count;
};

enum line_outcome {
    LINE_READ,
    LINE_FOREIGN, /* other output of the tool that wrote the file; a note */
    LINE_BROKEN,  /* damage */
};

struct line_format {
    enum line_outcome (*take)(struct source *source, const struct line *line);
    bool detects_cut_lines; /* else a last line without a newline is damage, and is skipped */
};

void lines_read(struct source *source, struct input *input);

#define LINES(...) .read = lines_read, .format = (&(const struct line_format){__VA_ARGS__})

/* Shows another family's first lines, until `look` returns false. Nothing is reported. */
void lines_peek(struct source *source, size_t count,
                bool (*look)(void *context, const struct line *line), void *context);

/* Returns word `index` times 10^scale, or ABSENT if it is missing, negative or not a number. */
int64_t line_scaled(const struct line *line, size_t index, int scale);

static inline int64_t line_int(const struct line *line, size_t index)
{
    return line_scaled(line, index, 0);
}

/* Returns what follows `prefix` at the start of the line, or null. */
static inline const char *line_after(const struct line *line, const char *prefix)
{
    return strncmp(line->text, prefix, strlen(prefix)) == 0 ? line->text + strlen(prefix) : NULL;
}

/* Parses a time of the side's monotonic clock, NS or SECONDS:NS. Returns ABSENT otherwise. */
int64_t monotonic_time(const struct source *source, const char *word);

/* The fields of a /proc/PID/stat line. Parsing returns false for any other line. */
struct process_stat {
    int64_t id;
    int64_t ticks, children_ticks; /* user and system time together */
    int64_t cpu;                   /* or ABSENT */
    int64_t user_ticks;            /* its own and its children's */
    int64_t mapped_bytes;          /* or ABSENT */
};

bool process_stat_parse(const struct line *line, struct process_stat *stat);

#endif
