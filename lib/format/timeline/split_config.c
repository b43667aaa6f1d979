/*
 * Reads msprof_slice.json. As in msprof, an invalid value turns splitting off. A note reports it.
 */
#include "format/timeline/pieces.h"
#include "format/timeline/settings.h"

#define SWITCH "slice_switch"
#define SIZE "slice_file_size(MB)"
#define STRATEGY "strategy"

enum { LEAST_MB = 200, MOST_MB = 1 << 30 };

/* Returns 0 if the value is missing, and -1 if it is not an integer from 0 to `most`. */
static int64_t number_in(yajl_val root, const char *key, int64_t most)
{
    yajl_val value = settings_member(root, key);
    int64_t number = 0;
    if (value && (!YAJL_IS_NUMBER(value) || !parse_int(value->u.number.r, &number)))
        return -1;
    return number < 0 || number > most ? -1 : number;
}

static struct split_plan plan_of(const char *path, yajl_val root)
{
    yajl_val power = settings_member(root, SWITCH);
    const char *const state = !power ? "on" : YAJL_IS_STRING(power) ? power->u.string : "";
    const int64_t megabytes = number_in(root, SIZE, MOST_MB);
    const int64_t strategy = number_in(root, STRATEGY, 1);
    if (strcmp(state, "off") == 0)
        return (struct split_plan){0};
    const char *const problem = strcmp(state, "on") != 0 ? SWITCH " is neither \"on\" nor \"off\""
                                : megabytes < 0          ? SIZE " is not an integer"
                                : strategy < 0           ? STRATEGY " is neither 0 nor 1"
                                                         : NULL;
    if (problem) {
        diag_note("%s: %s, so the timeline is not split", path, problem);
        return (struct split_plan){0};
    }
    if (megabytes >= LEAST_MB)
        return (struct split_plan){.cap_bytes = megabytes << 20};
    if (megabytes)
        diag_note("%s: " SIZE " is under %d, so the strategy sets the size", path, LEAST_MB);
    return (struct split_plan){.open_seconds = seconds_of_strategy(strategy),
                               .floor_bytes = LEAST_MB << 20};
}

bool split_plan_read(const char *path, struct split_plan *plan)
{
    yajl_val root = settings_read(path);
    if (!root)
        return false;
    for (size_t i = 0; i < root->u.object.len; i++) {
        const char *const key = root->u.object.keys[i];
        if (strcmp(key, SWITCH) != 0 && strcmp(key, SIZE) != 0 && strcmp(key, STRATEGY) != 0)
            diag_note("%s: the key '%s' is unknown, and was ignored", path, key);
    }
    *plan = plan_of(path, root);
    yajl_tree_free(root);
    return true;
}
