/* Keeps prof-diff's measures of the run, and the ops and steps that changed most. */
#include <inttypes.h>

#include "derive/html/bounded.h"
#include "derive/html/details/reducer.h"

/* The fields that identify an op are those that the kind does not declare. */
static const struct text *op_identity(const struct record *record)
{
    const struct kind *const kind = kind_get(KIND_CHANGE);
    const struct text *identity = NULL;
    for (uint32_t slot = kind->declared_count; slot < record->width; slot++) {
        const struct value value = {kind->fields[slot].type, record_slots(record)[slot]};
        if (slot_is_absent(value.type, value.as))
            continue;
        const struct text *const part =
            type_is_text(value.type)
                ? value.as.text
                : text_format("%s %.15g", kind->fields[slot].name->bytes,
                              value.type == TYPE_REAL ? value.as.real : (double)value.as.integer);
        identity = identity ? text_format("%.1000s · %.1000s", identity->bytes, part->bytes) : part;
    }
    return identity;
}

static double size_of_change(const void *row)
{
    return fabs((double)or_else(((const struct change_row *)row)->change.delta_ns, 0));
}

static void add_change(void *state, const struct detail_input *input, const struct record *record)
{
    (void)state;
    struct change_lists *const lists = &input->details->changes;
    struct change_row row = {*as_change(record), as_change(record)->measure};
    input->details->is_comparison = true;
    if (row.subject) {
        if (lists->measures.count++ < REPORT_CHANGES)
            lists->measures.rows[lists->measures.count - 1] = row;
        return;
    }
    const bool is_step = row.change.step != ABSENT;
    struct change_list *const list = is_step ? &lists->steps : &lists->ops;
    if (text_is(row.change.verdict, "same")) {
        list->same++;
        return;
    }
    row.subject = is_step ? text_format("%" PRId64, row.change.step) : op_identity(record);
    top_add(TOP_LIST(list->rows, size_of_change), list->count++, &row);
}

const struct detail_reducer change_reducer = {.add = {[KIND_CHANGE] = add_change}};
