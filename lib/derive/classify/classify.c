#include "derive/classify/classify.h"

#include "base/memory.h"
#include "model/op_names.h"
#include "model/ops/op_class.h"

struct classify {
    struct writer *writer;
    struct wide_record copy;
};

static void set_class(struct wide_record *copy)
{
    struct record *const record = &copy->head;
    if (record->kind == KIND_COMM_OP) {
        struct kind *const kind = kind_get(KIND_COMM_OP);
        record_at(copy, kind_slot(kind, TEXT("base_type"), TYPE_STRING))->text =
            comm_op_family(as_comm_op(record));
        record_at(copy, kind_slot(kind, TEXT("category"), TYPE_STRING))->text =
            category_name(CATEGORY_COMMUNICATION);
    } else if (task_is_op(as_task(record))) {
        struct task *const task = (struct task *)record;
        task->base_type = task_base_type(task);
        task->category = category_name(task_category(task));
    }
}

static void on_batch(void *state, struct batch *batch)
{
    struct classify *const self = state;
    if (!require_joined(batch))
        return;
    if (batch->kind->id != KIND_TASK && batch->kind->id != KIND_COMM_OP) {
        writer_pass(self->writer, batch);
        return;
    }
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++) {
        record_copy(&self->copy, rows_at(rows, i));
        set_class(&self->copy);
        writer_put(self->writer, &self->copy.head);
    }
}

struct stage classify_stage(struct writer *writer)
{
    struct classify *const self = xcalloc(1, sizeof *self);
    self->writer = writer;
    return (struct stage){
        .state = self, .writer = writer, .once = "prof-classify", .batch = on_batch};
}
