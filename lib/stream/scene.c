#include "stream/scene.h"

#include "base/memory.h"

void scene_clear(struct scene *scene)
{
    if (scene->has_capture)
        free((void *)scene->capture);
    for (size_t i = 0; i < scene->device_count; i++)
        free(scene->devices[i]);
    for (size_t i = 0; i < scene->metric_count; i++)
        free(scene->metrics[i]);
    free(scene->devices);
    free(scene->metrics);
    *scene = (struct scene){.capture = &capture_blank};
}

const char *scene_add(struct scene *scene, const struct record *record)
{
    if (record->kind == KIND_CAPTURE) {
        scene_clear(scene);
        scene->has_capture = true;
        scene->capture = xmemdup(record, record_size(record));
        if (!parse_int(text_or(scene->capture->origin, "0"), &scene->origin_ns))
            return "a capture's origin is not a whole number";
    } else if (scene->device_count + scene->metric_count >= SCENE_ITEMS_MAX) {
        return "a capture is over the limit of 4096 devices and metrics";
    } else if (record->kind == KIND_DEVICE) {
        *APPEND(scene->devices, scene->device_count) = xmemdup(record, record_size(record));
    } else if (record->kind == KIND_METRIC && as_metric(record)->field) {
        *APPEND(scene->metrics, scene->metric_count) = xmemdup(record, record_size(record));
    }
    return NULL;
}

const struct device *scene_device(const struct scene *scene, int64_t number)
{
    for (size_t i = 0; i < scene->device_count; i++) {
        if (scene->devices[i]->device == number)
            return scene->devices[i];
    }
    return &device_blank;
}

bool scene_has_stage(const struct scene *scene, const char *program)
{
    return list_contains(text_or(scene->capture->stages, ""), program);
}

bool scene_has_stage_since(const struct scene *scene, const char *program, const char *other)
{
    const char *const since = strstr(text_or(scene->capture->stages, ""), program);
    return since && !list_contains(since, other);
}

bool scene_is_stamped(const struct scene *scene)
{
    return scene_has_stage_since(scene, "prof-iter", "prof-hwts");
}
