#include "decode/import/metric_names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "base/memory.h"

enum { STEM_MAX = 96 };

/* The first pattern that fits a name without its unit decides. */
static const struct {
    const char *pattern, *field_unit, *column_unit;
    enum type type;
} sorts[] = {
    {"@(aicore|aiv|ai[cv]_*|vec*|mac*|scalar*|mte*|fixpipe*)_time", "_ns", "(us)", TYPE_INT},
    {"*_bw?(_*)", "_gib_s", "(GB/s)", TYPE_REAL},
    {"*_datas", "_kib", "(KB)", TYPE_REAL},
    {"cube_utilization", "_pct", "(%)", TYPE_REAL},
    {"*total_cycles", "", "", TYPE_INT},
    {"*_cache_@(hit|miss_allocate)", "", "", TYPE_INT},
    {"?(ai[cv]_)r+([0-9a-f])", "", "", TYPE_INT},
    {"@(*_ratio*|*_rate|*_fops|memory_bound|ai[cv]_*)", "", "", TYPE_REAL},
};

/* The names of memories keep their capitals: GM_to_L1_datas. */
static void restore_capitals(char *stem)
{
    if (!strstr(stem, "_to_"))
        return;
    for (char *word = stem; *word; word += strcspn(word, "_"), word += *word == '_') {
        const size_t size = strcspn(word, "_");
        if (size <= 3 && strncmp(word, "to", 2) != 0 && strncmp(word, "ai", 2) != 0) {
            for (size_t i = 0; i < size; i++)
                word[i] = (char)toupper((unsigned char)word[i]);
        }
    }
}

/*
 * Makes it lower case, with underscores for spaces and no unit. False if that is not an identifier.
 */
static bool find_stem(const char *name, char stem[STEM_MAX])
{
    size_t size = 0;
    for (; *name && !strchr("([\xEF", *name); name++) { /* the last starts a full-width bracket */
        const unsigned char c = (unsigned char)*name;
        if (size == STEM_MAX - 1 || !(isalnum(c) || c == '_' || c == ' '))
            return false;
        stem[size++] = (char)(c == ' ' ? '_' : tolower(c));
    }
    while (size && stem[size - 1] == '_')
        size--;
    stem[size] = '\0';
    if (strcmp(stem, "aic_total_time") == 0 || strcmp(stem, "total_time") == 0)
        snprintf(stem, STEM_MAX, "aicore_time");
    else if (strcmp(stem, "aiv_total_time") == 0)
        snprintf(stem, STEM_MAX, "aiv_time");
    return true;
}

struct metric_name metric_name_parse(const char *name)
{
    char stem[STEM_MAX];
    const bool is_name = find_stem(name, stem);
    for (size_t i = 0; is_name && i < COUNT_OF(sorts); i++) {
        if (fnmatch(sorts[i].pattern, stem, FNM_EXTMATCH) != 0)
            continue;
        restore_capitals(stem);
        return (struct metric_name){text_format("%s%s", stem, sorts[i].field_unit),
                                    text_format("%s%s", stem, sorts[i].column_unit), sorts[i].type,
                                    strcmp(sorts[i].field_unit, "_ns") == 0};
    }
    return (struct metric_name){0};
}

int metric_place(const struct text *field)
{
    static const char *const units[] = {"aicore_time", "time_", "total_cycles", "vec",  "mac",
                                        "scalar",      "mte1",  "mte2",         "mte3", "fixpipe"};
    enum { OTHERS = 2 * COUNT_OF(units), PER_CORE = OTHERS + 1 };
    if (text_is(field, "memory_bound") || text_is(field, "cube_utilization_pct"))
        return 2 * PER_CORE + text_is(field, "cube_utilization_pct");
    const bool is_vector = text_starts_with(field, "aiv_");
    const char *const rest =
        text_or(field, "") + (is_vector || text_starts_with(field, "aic_") ? 4 : 0);
    const bool is_ratio = text_ends_with(field, "_ratio");
    int place = OTHERS;
    for (int i = 0; i < (int)COUNT_OF(units); i++) {
        const size_t size = strlen(units[i]);
        if (strncmp(rest, units[i], size) == 0 &&
            (i < 3 || fnmatch("?(_exe)_@(time_ns|ratio)", rest + size, FNM_EXTMATCH) == 0))
            place = 2 * i + is_ratio;
    }
    return is_vector * PER_CORE + place;
}
