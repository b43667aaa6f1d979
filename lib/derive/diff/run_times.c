#include "derive/diff/run_times.h"

#include "model/op_names.h"
#include "model/ops/op_class.h"
#include "model/packed_values.h"

int op_call_compare(const void *a, const void *b, void *run)
{
    const struct op_call *const first = a, *const second = b;
    return values_compare(first->keys, second->keys, ((const struct run_times *)run)->key_count);
}

static void push_call(struct run_times *run, uint64_t hash, const struct op_call *call)
{
    static struct {
        struct op_call call;
        char packing_room[TEXT_PACKING_ROOM];
    } item;
    item.call = *call;
    struct text_packing packing = {.item = (char *)&item,
                                   .size = offsetof(struct op_call, keys) +
                                           run->key_count * sizeof *call->keys};
    values_pack(&packing, item.call.keys, run->key_count);
    sorter_push(&run->calls, (int64_t)hash, &item, packing.size);
}

static bool keeps(struct run_times *run, const struct record *record, const struct text *phase)
{
    return warmup_keeps(&run->warmup, record) &&
           (!run->is_one_phase ||
            (text_equal(phase, run->phase) && warmup_step_of(&run->warmup, record) != ABSENT));
}

static void add_calls(struct run_times *run, const struct rows *rows)
{
    struct field_ref keys[OP_KEYS_MAX] = {0};
    for (size_t i = 0; i < run->key_count; i++) {
        keys[i].name = run->keys[i];
        field_ref_bind(&keys[i], rows->kind, run->context);
    }
    const bool is_comm_op = rows->kind->id == KIND_COMM_OP;
    struct op_call call = {0};
    for (uint32_t row = 0; row < rows->count; row++) {
        const struct record *const record = rows_at(rows, row);
        call.duration_ns = record_int(record, rows->kind->duration_slot);
        if (!keeps(run, record, is_comm_op ? as_comm_op(record)->phase : as_task(record)->phase) ||
            call.duration_ns < 0 || (!is_comm_op && !task_is_op(as_task(record))))
            continue;
        call.is_communication =
            is_comm_op || task_category(as_task(record)) == CATEGORY_COMMUNICATION;
        call.is_in_step = warmup_step_of(&run->warmup, record) != ABSENT;
        uint64_t hash = 0;
        for (size_t i = 0; i < run->key_count; i++) {
            struct value key = field_ref_value(&keys[i], record);
            if (is_comm_op && text_is(run->keys[i], "name"))
                key = text_value(comm_op_family(as_comm_op(record)));
            call.keys[i] = key.type ? key : (struct value){0};
            run->has_key[i] |= key.type != 0;
            if (key.type)
                hash = hash_word(hash) ^
                       (type_is_text(key.type) ? key.as.text->hash : (uint64_t)key.as.integer);
        }
        push_call(run, hash, &call);
    }
}

static void add_step(void *state, const struct iteration *step)
{
    struct run_times *const run = state;
    int64_t *const count = map_obtain(&run->devices, (uint64_t)step->device, sizeof *count);
    const int64_t time_ns = or_else(step->time_ns, step->duration_ns);
    if (time_ns < 0 || !keeps(run, &step->head, step->phase))
        return;
    sorter_push(&run->steps, ++*count, &time_ns, sizeof time_ns);
    run->step_count++;
}

static void add_parts(struct run_times *run, const struct breakdown *breakdown)
{
    const int64_t parts[RUN_PARTS] = {MAX(breakdown->compute_ns, 0),
                                      MAX(breakdown->exposed_comm_ns, 0),
                                      MAX(breakdown->idle_ns, 0)};
    if (keeps(run, &breakdown->head, breakdown->phase))
        memcpy(spool_push(&run->parts, sizeof parts), parts, sizeof parts);
}

static void add_peak(struct run_times *run, const struct memory_peak *peak)
{
    int64_t *const highest = run->peak_bytes;
    if (!warmup_keeps(&run->warmup, &peak->head))
        return;
    highest[PEAK_ALLOCATED] = MAX(highest[PEAK_ALLOCATED], peak->allocated_bytes);
    highest[PEAK_RESERVED] = MAX(highest[PEAK_RESERVED], peak->max_reserved_bytes);
}

static void on_open(void *state, const struct capture_context *context)
{
    struct run_times *const run = state;
    run->context = context;
    warmup_open_capture(&run->warmup);
    map_free(&run->devices, free);
}

static void on_batch(void *state, struct batch *batch)
{
    struct run_times *const run = state;
    const struct rows *const rows = batch_rows(batch);
    const uint32_t kind = batch->kind->id;
    warmup_bind(&run->warmup, batch->kind);
    if (rows->count && (kind == KIND_TASK || kind == KIND_COMM_OP))
        add_calls(run, rows);
    for (uint32_t i = 0; i < rows->count && kind == KIND_ITERATION; i++)
        counted_steps_add(&run->counted, as_iteration(rows_at(rows, i)));
    for (uint32_t i = 0; i < rows->count && kind == KIND_BREAKDOWN; i++)
        add_parts(run, as_breakdown(rows_at(rows, i)));
    for (uint32_t i = 0; i < rows->count && kind == KIND_MEMORY_PEAK; i++)
        add_peak(run, as_memory_peak(rows_at(rows, i)));
}

static void on_close(void *state)
{
    struct run_times *const run = state;
    warmup_bind(&run->warmup, kind_get(KIND_ITERATION));
    counted_steps_finish(&run->counted);
}

/* Without these, all ops of the run fall into one row. */
static void note_missing_origin(const struct run_times *run, const char *name)
{
    for (size_t i = 0; i < run->key_count && run->calls.count; i++) {
        const bool is_module = text_is(run->keys[i], "module");
        if (!run->has_key[i] && (is_module || text_is(run->keys[i], "aten_op")))
            diag_note("%s: no op has the field %s; collect with ProfilerActivity.CPU%s, and give "
                      "the raw data or the timeline",
                      name, run->keys[i]->bytes, is_module ? " and with_stack=True" : "");
    }
}

bool run_times_read(struct run_times *run, struct input *input)
{
    run->calls = (struct sorter){.compare = op_call_compare, .context = run};
    run->counted = (struct counted_steps){.take = add_step, .context = run};
    const struct stage stage = {
        .state = run, .open = on_open, .batch = on_batch, .close = on_close};
    if (!stage_run_input(&stage, input))
        return false;
    for (size_t i = 0; i < run->key_count; i++) {
        if (!field_is_known(kind_get(KIND_TASK), run->keys[i]))
            return fail_unknown_field(kind_get(KIND_TASK), run->keys[i]);
    }
    note_missing_origin(run, input->name);
    if (run->calls.count || run->step_count)
        return true;
    if (!run->warmup.steps)
        return fail("%s: has no ops or steps to compare", input->name);
    return fail("%s: %s", input->name,
                run->warmup.has_met_steps ? "--warmup leaves no step to compare"
                                          : "has no steps, so --warmup cannot drop any");
}

const struct text *run_phase(size_t index)
{
    return index == 0 ? TEXT("prefill") : index == 1 ? TEXT("decode") : NULL;
}

struct phase_survey {
    struct warmup warmup;
    unsigned phases;
};

static void open_survey(void *state, const struct capture_context *context)
{
    (void)context;
    warmup_open_capture(&((struct phase_survey *)state)->warmup);
}

static void survey_steps(void *state, struct batch *batch)
{
    struct phase_survey *const survey = state;
    if (batch->kind->id != KIND_ITERATION)
        return;
    const struct rows *const rows = batch_rows(batch);
    warmup_bind(&survey->warmup, batch->kind);
    for (uint32_t row = 0; row < rows->count; row++) {
        const struct iteration *const step = as_iteration(rows_at(rows, row));
        if (!warmup_keeps(&survey->warmup, &step->head) ||
            !(step->phase || iteration_is_step(step)))
            continue;
        for (size_t i = 0; i < RUN_PHASES; i++)
            survey->phases |= (unsigned)text_equal(step->phase, run_phase(i)) << i;
    }
}

unsigned run_phases_read(struct input *input, int64_t warmup_steps)
{
    struct phase_survey survey = {.warmup = {.steps = warmup_steps}};
    stage_run_input(&(struct stage){.state = &survey, .open = open_survey, .batch = survey_steps},
                    input);
    return survey.phases;
}

void run_times_free(struct run_times *run)
{
    sorter_free(&run->calls);
    sorter_free(&run->steps);
    spool_free(&run->parts);
    map_free(&run->devices, free);
}
