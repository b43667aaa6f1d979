#include "format/msprof/query/query.h"

#include "base/json.h"
#include "base/memory.h"
#include "format/msprof/query/part.h"
#include "format/msprof/vendor.h"
#include "stream/stage.h"

#define LACKS "the query %s has nothing to show: %s"

static const struct query *const queries[] = {
    &step_trace_query,
    &fops_query,
    &data_preparation_query,
    &parallel_suggestion_query,
    &parallel_analysis_query,
    &communication_query,
    &matrix_query,
    &communication_cpa_query,
    &matrix_cpa_query,
    &sys_cpu_query,
    &pid_cpu_query,
    &sys_mem_query,
    &pid_mem_query,
};

int64_t query_id(const struct query_run *run, int64_t device)
{
    return or_else(run->context->capture->rank, device);
}

bool query_wants_device(const struct query_run *run, int64_t device)
{
    return run->request.id == ABSENT || run->request.id == query_id(run, device);
}

bool query_wants_iteration(const struct query_run *run, int64_t model, int64_t iteration)
{
    const struct query_request *const request = &run->request;
    return (request->model == ABSENT || request->model == or_else(model, VENDOR_NONE)) &&
           (request->iteration == ABSENT || request->iteration == iteration);
}

double query_extra(const struct record *record, const struct text *field)
{
    const struct kind *const kind = kind_get(record->kind);
    return value_number(record_value(kind, record, kind_find_slot(kind, field)));
}

struct buffer *query_key(struct query_run *run, const char *key)
{
    struct buffer *const out = &run->output.buffer;
    const bool is_first = !out->size || strchr("[{", out->bytes[out->size - 1]);
    output_drain(&run->output); /* here, so that the buffer always ends as the document does */
    if (!is_first)
        buffer_add_string(out, ", ");
    if (key) {
        json_put_text(out, text_of(key));
        buffer_add_string(out, ": ");
    }
    return out;
}

void query_open(struct query_run *run, const char *key, char bracket)
{
    buffer_add_char(query_key(run, key), bracket);
}

void query_string(struct query_run *run, const char *key, const char *string)
{
    json_put_text(query_key(run, key), text_of(string));
}

void query_int(struct query_run *run, const char *key, int64_t value)
{
    if (value == ABSENT)
        query_string(run, key, "N/A");
    else
        put_int(query_key(run, key), value);
}

void query_real(struct query_run *run, const char *key, double value, int decimals)
{
    if (!isfinite(value)) {
        query_string(run, key, "N/A");
        return;
    }
    put_fixed(query_key(run, key), value, decimals);
    trim_fraction(&run->output.buffer, 1);
}

static const struct query *find(const char *name)
{
    struct buffer known = {0};
    const struct query *found = NULL;
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        buffer_format(&known, "%s%s", i ? ", " : "", queries[i]->name);
        found = strcmp(queries[i]->name, name) == 0 ? queries[i] : found;
    }
    if (!found)
        fail("no query is called '%s'; there are %s", name, buffer_string(&known));
    buffer_free(&known);
    return found;
}

char *query_kinds(const char *name)
{
    const struct query *const query = find(name);
    struct buffer kinds = {0};
    for (size_t i = 0; query && i < QUERY_KINDS_MAX && query->kinds[i]; i++)
        buffer_format(&kinds, "%s%s", i ? "," : "", kind_get(query->kinds[i])->name->bytes);
    buffer_string(&kinds);
    return kinds.bytes;
}

static bool reads(const struct query *query, uint32_t kind)
{
    for (size_t i = 0; i < QUERY_KINDS_MAX && query->kinds[i]; i++) {
        if (query->kinds[i] == kind)
            return true;
    }
    return false;
}

static void on_open(void *run, const struct capture_context *context)
{
    ((struct query_run *)run)->context = context;
}

static void on_batch(void *state, struct batch *batch)
{
    struct query_run *const run = state;
    if (!reads(run->query, batch->kind->id))
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count && !failed(); i++)
        run->query->record(run, rows_at(rows, i));
}

bool query_needs_advice(const char *name)
{
    const struct query *const query = find(name);
    return query && query->needs_advice;
}

struct query_run *query_begin(const struct query_request *request, const char *path)
{
    struct query_run *const run = xmalloc(sizeof *run);
    *run = (struct query_run){.query = find(request->name), .request = *request};
    if (!run->query || !output_open(&run->output, path)) {
        free(run);
        return NULL;
    }
    run->state = xcalloc(1, run->query->state_size);
    return run;
}

struct stage query_stage(struct query_run *run)
{
    return (struct stage){.state = run, .open = on_open, .batch = on_batch};
}

void query_add_advice(void *state, const struct advice *advice)
{
    struct query_run *const run = state;
    if (advice->devices == ABSENT)
        *APPEND(run->advice, run->advice_count) = *advice;
}

bool query_has_advice(const struct query_run *run, const char *rule, const char *name)
{
    for (size_t i = 0; i < run->advice_count; i++) {
        if (text_is(run->advice[i].rule, rule) && text_is(run->advice[i].name, name))
            return true;
    }
    return false;
}

static bool end_document(struct query_run *run)
{
    run->context = NULL;
    const bool has_content = run->query->finish(run);
    free(run->state);
    if (has_content) {
        buffer_add_char(&run->output.buffer, '\n');
        return output_close(&run->output);
    }
    if (run->request.may_lack)
        diag_note(LACKS, run->request.name, run->query->lacks);
    else
        fail(LACKS, run->request.name, run->query->lacks);
    if (run->output.temp_file)
        temp_file_discard(run->output.temp_file);
    run->output.temp_file = NULL;
    run->output.buffer.size = 0;
    output_close(&run->output);
    return false;
}

bool query_finish(struct query_run *run)
{
    const bool is_written = end_document(run);
    free(run->advice);
    free(run);
    return is_written;
}
