#include "model/overview.h"

#include "base/memory.h"

static void copy_declared(struct record *to, const struct record *from)
{
    const uint32_t width = kind_get(from->kind)->declared_count;
    memcpy(to, from, record_size_for(width));
    to->width = width;
}

void overview_add(struct overview *overview, const struct record *record)
{
    if (record->kind == KIND_CAPTURE)
        copy_declared(&overview->capture.head, record);
    else if (record->kind == KIND_HEALTH)
        copy_declared(&overview->health.head, record);
    else if (record->kind == KIND_FOLDER_INFO)
        copy_declared(&APPEND(overview->folders, overview->folder_count)->head, record);
    else if (record->kind == KIND_CPU_INFO)
        copy_declared(&APPEND(overview->cpus, overview->cpu_count)->head, record);
    else if (record->kind == KIND_MODEL_INFO)
        copy_declared(&APPEND(overview->models, overview->model_count)->head, record);
    else if (record->kind == KIND_FLAW)
        copy_declared(&APPEND(overview->flaws, overview->flaw_count)->head, record);
}

void overview_clear(struct overview *overview)
{
    free(overview->folders);
    free(overview->cpus);
    free(overview->models);
    free(overview->flaws);
    *overview = (struct overview){0};
}
