#include "decode/import/analysis/analysis.h"

#include "decode/import/analysis/figures.h"

#define DATABASE "analysis.db"

static const struct {
    const char *name;
    void (*read)(struct stated_figures *figures, const struct node *file);
} text_files[ANALYSIS_PARTS] = {
    [ANALYSIS_STEPS] = {"step_trace_time.csv", read_step_times_csv},
    [ANALYSIS_OPS] = {"communication.json", read_communication_json},
    [ANALYSIS_MATRIX] = {"communication_matrix.json", read_communication_json},
};

static const struct node *file_in(struct node *folder, const char *name)
{
    const struct node *const file = node_child(folder, name);
    return file && !file->is_folder ? file : NULL;
}

const struct node *analysis_file_in(struct node *folder)
{
    const struct node *file = NULL;
    for (size_t i = 0; i < ANALYSIS_PARTS && !file; i++)
        file = file_in(folder, text_files[i].name);
    return file ? file : file_in(folder, DATABASE);
}

int64_t import_analysis(struct import *import, struct node *folder)
{
    struct decoder *const decoder = import->decoder;
    struct stated_figures figures = {.import = import, .has_table = import->work_count > 0};
    const struct node *database = file_in(folder, DATABASE);
    for (enum analysis_part part = figures.has_table ? ANALYSIS_OPS : ANALYSIS_STEPS;
         part < ANALYSIS_PARTS && !decoder->refusal; part++) {
        const struct node *const file = file_in(folder, text_files[part].name);
        if (file)
            text_files[part].read(&figures, file);
        else if (database)
            read_analysis_db(&figures, database, part);
        if (decoder->refusal) { /* the other files are still of use */
            const struct text *const why = decoder->refusal;
            decoder->refusal = NULL;
            database = file ? database : NULL;
            decoder_damage(decoder, "bad_analysis", IN_FILE(folder->path), "%s", why->bytes);
        }
    }
    stated_finish(&figures);
    return figures.rows;
}
