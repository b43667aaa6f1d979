/* Stands in for the library's own kind.o, to reach a table that no program ever shrinks. */
#include "stream/kind.c" /* NOLINT(bugprone-suspicious-include) */

#include "derive/common/raw_counters.h"
#include "harness.h"
#include "model/event.h"

static uint32_t kept_kinds, kept_fields[KINDS_MAX];

static void note_what_stays(void)
{
    /* These slots are looked up once in a process. */
    static struct wide_record task;
    record_start_blank(&task, kind_get(KIND_TASK));
    raw_counters_attach(&task, &(struct raw_counters){0});
    for (uint32_t id = 0; id < KINDS_DECLARED; id++)
        kind_slot(kind_get(id), TEXT(EVENT_COPY_FIELD), TYPE_BOOL);

    kept_kinds = known;
    for (uint32_t id = 0; id < known; id++)
        kept_fields[id] = kinds[id]->field_count;
}

static void keep_fields(struct kind *kind, uint32_t count)
{
    struct field *const fields = kind->fields;
    free(kind->blank);
    map_free(&kind->slots_by_name, free);
    *kind = (struct kind){.name = kind->name,
                          .id = kind->id,
                          .traits = kind->traits,
                          .declared_count = kind->declared_count,
                          .start_slot = NO_SLOT,
                          .duration_slot = NO_SLOT};
    for (uint32_t i = 0; i < count; i++)
        kind_slot(kind, fields[i].name, fields[i].type);
    free(fields);
}

void kinds_reset(void)
{
    if (!kept_kinds)
        note_what_stays();
    for (uint32_t id = 0; id < known; id++) {
        if (kinds[id]->field_count != kept_fields[id])
            keep_fields(kinds[id], kept_fields[id]);
    }
    while (known > kept_kinds)
        free(kinds[--known]);
}
