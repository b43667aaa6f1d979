#include "stream/upgrade.h"

#include "base/memory.h"
#include "stream/capture_stages.h"

static void upgrade_capture(struct capture *capture)
{
    struct capture replayed = capture_blank;
    char *const stages = xstrdup(text_or(capture->stages, "")), *rest = stages;
    for (const char *program; (program = strsep(&rest, ","));)
        capture_mark_stage(&replayed, program);
    free(stages);
    capture_fill_stages(capture, &replayed);
}

/* Only the families that prof-hwts asks about are told apart. */
static const char *family_of_slice(const char *name)
{
    static const char *const families[][2] = {{"task_track", "task_track"},
                                              {"context_id_info", "context_id_info"},
                                              {"ffts_profile", "ffts_profile"},
                                              {"stars_soc.", "stars_soc"},
                                              {"hwts.", "hwts"},
                                              {"aicore.", "aicore"}};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (strstr(name, families[i][0]))
            return families[i][1];
    }
    return "other";
}

static void upgrade_note(struct note *note)
{
    const char *const path = text_or(note->file, ""), *const slash = strrchr(path, '/');
    const char *const name = slash ? slash + 1 : path;
    if (!note->family && strstr(name, ".slice_"))
        note->family = text_of(family_of_slice(name));
}

void rows_upgrade(struct rows *rows)
{
    if (!rows->count || (rows->kind->id != KIND_CAPTURE && rows->kind->id != KIND_NOTE))
        return;
    for (uint32_t i = 0; i < rows->count; i++) {
        void *const record = rows->buffer.bytes + i * record_size_for(rows->width);
        if (rows->kind->id == KIND_CAPTURE)
            upgrade_capture(record);
        else
            upgrade_note(record);
    }
}
