/* What the context records say about the capture that is being read. */
#ifndef STREAM_SCENE_H
#define STREAM_SCENE_H

#include "stream/record.h"

enum { SCENE_ITEMS_MAX = 4096 }; /* devices, and metrics */

struct scene {
    bool has_capture;
    const struct capture *capture; /* never null; blank if the stream has none */
    int64_t origin_ns;             /* 0 if the capture states none */
    struct device **devices;
    size_t device_count;
    struct metric **metrics;
    size_t metric_count;
};

/* Forgets everything; a scene must start with this, from zeroes. */
void scene_clear(struct scene *scene);

/* Takes a copy of a context record. Returns null, or what is wrong with it. */
const char *scene_add(struct scene *scene, const struct record *record);

/* The device of that number; a blank one if it was not announced. */
const struct device *scene_device(const struct scene *scene, int64_t number);

/* The capture's time 0, on the clock that all captures share. */
static inline int64_t scene_zero_ns(const struct scene *scene)
{
    return add_clamped(scene->origin_ns, or_else(scene->capture->offset_ns, 0));
}

/* The same, or earlier if some of its records are. */
static inline int64_t scene_first_ns(const struct scene *scene)
{
    const int64_t first_ns = or_else(scene->capture->first_ns, 0);
    return add_clamped(scene_zero_ns(scene), first_ns < 0 ? first_ns : 0);
}

/* The capture that holds what spans ranks. It has no clock and no devices. */
static inline bool scene_is_cluster(const struct scene *scene)
{
    return text_is(scene->capture->name, "cluster") && !scene->capture->origin &&
           !scene->device_count;
}

/* Whether `program` has worked on the capture, and `other` has not since. */
bool scene_has_stage_since(const struct scene *scene, const char *program, const char *other);

/* Whether prof-iter has run, and since the tasks were made. */
bool scene_is_stamped(const struct scene *scene);

/* Raw logs that could not be put on the wall clock: the host's times and a device's do not compare.
 */
static inline bool scene_has_two_clocks(const struct scene *scene)
{
    return text_is(scene->capture->clock, "device") && scene->capture->chip != ABSENT;
}

/* Whether that program has worked on the capture. */
bool scene_has_stage(const struct scene *scene, const char *program);

#endif
