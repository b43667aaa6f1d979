/* fusion_op: the ops that the graph compiler made out of several. */
#include "format/msprof/tables/table.h"

static void cell_kb(struct table_run *run, int64_t bytes)
{
    cell_short(run, bytes == ABSENT ? ABSENT_REAL : (double)bytes / 1024, 3);
}

static void put_row(struct table_run *run, const struct record *record)
{
    const struct fusion_op *const op = as_fusion_op(record);
    /* Nothing says which device it is for; msprof's Python names the one that it is exporting. */
    if (vendor_is_python(run->context) && run->context->device_count == 1)
        cell_int(run, run->context->devices[0]->device);
    else
        table_writer_word(run->table_writer, "host");
    cell_text(run, op->model_name);
    cell_int(run, or_else(op->model, VENDOR_NONE));
    cell_text(run, op->name);
    cell_text(run, op->original_ops);
    cell_kb(run, op->input_bytes);
    cell_kb(run, op->output_bytes);
    cell_kb(run, op->weight_bytes);
    cell_kb(run, op->workspace_bytes);
    cell_kb(run, op->total_bytes);
    table_writer_end_row(run->table_writer);
}

const struct table fusion_op_table = {
    .name = "fusion_op",
    .kinds = {KIND_FUSION_OP},
    .headings = "Device_id,Model Name,Model ID,Fusion Op,Original Ops,Memory Input(KB),"
                "Memory Output(KB),Memory Weight(KB),Memory Workspace(KB),Memory Total(KB)",
    .record = put_row,
};
