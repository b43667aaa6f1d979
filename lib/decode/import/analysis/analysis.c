#include "decode/import/analysis/analysis.h"

#include <stdlib.h>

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

static void read_parts(struct stated_figures *figures, struct node *folder,
                       enum analysis_part first, enum analysis_part last)
{
    struct decoder *const decoder = figures->import->decoder;
    const struct node *database = file_in(folder, DATABASE);
    for (enum analysis_part part = first; part <= last && !decoder->refusal; part++) {
        const struct node *const file = file_in(folder, text_files[part].name);
        if (file)
            text_files[part].read(figures, file);
        else if (database)
            read_analysis_db(figures, database, part);
        if (decoder->refusal) { /* the other files are still of use */
            const struct text *const why = decoder->refusal;
            decoder->refusal = NULL;
            database = file ? database : NULL;
            decoder_damage(decoder, "bad_analysis", IN_FILE(folder->path), "%s", why->bytes);
        }
    }
}

int64_t import_analysis(struct import *import, struct node *folder)
{
    struct stated_figures figures = {.import = import, .has_table = import->work_count > 0};
    read_parts(&figures, folder, figures.has_table ? ANALYSIS_OPS : ANALYSIS_STEPS,
               ANALYSIS_MATRIX);
    stated_finish(&figures);
    return figures.rows;
}

void import_group_ids(struct decoder *decoder, struct node *folder)
{
    struct import import = {.decoder = decoder};
    struct stated_figures figures = {.import = &import, .only_groups = true};
    read_parts(&figures, folder, ANALYSIS_OPS, ANALYSIS_OPS);
    free(figures.sizes);
}
