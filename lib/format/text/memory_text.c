#include "format/text/memory_text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/readable.h"
#include "format/table/table_writer.h"

enum { DEVICES_SHOWN = 16, HOLDERS_SHOWN = 5 };

struct holder {
    const struct text *name;
    int64_t blocks, bytes;
};

static void free_details(struct memory_details *details)
{
    map_free(&details->by_op, free);
    map_free(&details->by_module, free);
}

static void end_device(struct memory_text *text)
{
    const struct memory_peak *const peak = &text->current.highest;
    if (!text->has_current)
        return;
    if (!text->devices.count || peak->allocated_bytes > text->shown.highest.allocated_bytes) {
        free_details(&text->shown);
        text->shown = text->current;
    } else {
        free_details(&text->current);
    }
    sorter_push(&text->devices, -MAX(peak->allocated_bytes, 0), peak, sizeof *peak);
    text->has_current = false;
}

static void add_peak(struct memory_text *text, const struct memory_peak *peak)
{
    struct memory_details *const details = &text->current;
    const struct memory_peak *const previous = &text->previous;
    const bool goes_back = peak->iteration != ABSENT && peak->peak_ns <= previous->peak_ns;
    const bool is_second_highest = peak->is_highest == true && details->highest.is_highest == true;
    if (peak->rank != previous->rank || peak->device != previous->device || goes_back ||
        is_second_highest)
        end_device(text);
    if (!text->has_current)
        *details = (struct memory_details){.highest = *peak};
    text->has_current = true;
    text->previous = *peak;
    if (peak->allocated_bytes > details->highest.allocated_bytes)
        details->highest = *peak;
    if (peak->iteration != ABSENT)
        details->steps[details->step_count++ % MEMORY_TEXT_STEPS] = *peak;
}

static void add_holder(struct map *holders, const struct text *name, int64_t bytes)
{
    struct holder *const holder = map_obtain(holders, name->hash, sizeof *holder);
    *holder = (struct holder){name, holder->blocks + 1, add_clamped(holder->bytes, MAX(bytes, 0))};
}

void memory_text_put(void *state, const struct record *record)
{
    struct memory_text *const text = state;
    if (record->kind == KIND_MEMORY_PEAK) {
        add_peak(text, as_memory_peak(record));
        return;
    }
    const struct live_block *const block = as_live_block(record);
    if (!text->has_current || block->is_remainder == true)
        return;
    add_holder(&text->current.by_op, block->op ? block->op : TEXT("(no op)"), block->size_bytes);
    if (block->module)
        add_holder(&text->current.by_module, block->module, block->size_bytes);
}

static void put_mib(struct buffer *out, int64_t bytes)
{
    if (bytes == ABSENT)
        return;
    const int64_t hundredths = llround(fabs((double)bytes) * 100 / (1 << 20));
    buffer_add_string(out, bytes < 0 && hundredths ? "-" : "");
    put_readable_count(out, hundredths / 100);
    buffer_format(out, ".%02d", (int)(hundredths % 100));
}

static void begin_table(struct table_writer *table, const char *headings)
{
    table_writer_open(table, NULL, TABLE_STYLE_ALIGNED);
    table_writer_begin_headings(table);
    table_writer_list(table, headings);
    table_writer_end_headings(table);
}

PRINTF_LIKE(1) static void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdprintf(STDOUT_FILENO, format, arguments);
    va_end(arguments);
}

static void put_devices(struct sorter *devices)
{
    struct table_writer table;
    begin_table(&table, "rank,device,peak MiB,reserved MiB,step,time,op");
    for (const struct memory_peak *peak;
         table.row_count < DEVICES_SHOWN && (peak = sorter_peek(devices, NULL));
         sorter_pop(devices)) {
        table_writer_int(&table, peak->rank, "-");
        table_writer_int(&table, peak->device, "-");
        put_mib(table_writer_cell(&table), peak->allocated_bytes);
        put_mib(table_writer_cell(&table), peak->reserved_bytes);
        table_writer_int(&table, peak->iteration, "-");
        put_readable_time(table_writer_cell(&table), peak->peak_ns);
        table_writer_text(&table, peak->op, "-");
        table_writer_end_row(&table);
    }
    table_writer_close(&table);
    if (devices->count)
        say("%zu more devices have lower or equal peaks.\n", devices->count);
}

static void put_part(struct table_writer *table, int64_t bytes, const char *what)
{
    if (bytes == ABSENT)
        return;
    put_mib(table_writer_cell(table), bytes);
    table_writer_word(table, what);
    table_writer_end_row(table);
}

static void put_parts(const struct memory_peak *peak)
{
    struct table_writer table;
    begin_table(&table, "MiB,use");
    if (peak->live_bytes == ABSENT)
        put_part(&table, peak->allocated_bytes, "allocated; the capture does not list the blocks");
    put_part(&table, peak->live_bytes,
             text_format("allocated during profiling: %" PRId64 " block%s", peak->live_blocks,
                         peak->live_blocks == 1 ? "" : "s")
                 ->bytes);
    put_part(&table, peak->earlier_bytes, "allocated before profiling");
    put_part(&table, peak->unallocated_bytes, "reserved but not allocated");
    put_part(&table, peak->workspace_bytes, "PyTorch's workspace allocator");
    put_part(&table, peak->hccl_bytes, "HCCL");
    put_part(&table, peak->cann_bytes, "CANN's other modules");
    if (peak->cann_bytes == ABSENT)
        put_part(&table, peak->graph_bytes, "the graph engine");
    put_part(&table, peak->process_bytes, "the whole process (sampled)");
    put_part(&table, peak->device_bytes, "all processes on the device (sampled)");
    table_writer_close(&table);
}

static int by_name(const void *a, const void *b, void *context)
{
    (void)context;
    return text_compare(((const struct holder *)a)->name, ((const struct holder *)b)->name);
}

static void put_holders(const struct map *holders, const char *headings)
{
    if (!holders->count)
        return;
    struct sorter by_size = {.compare = by_name};
    const struct holder *holder;
    MAP_EACH (holder, holders)
        sorter_push(&by_size, -holder->bytes, holder, sizeof *holder);
    struct table_writer table;
    say("\n");
    begin_table(&table, headings);
    for (; table.row_count < HOLDERS_SHOWN && (holder = sorter_peek(&by_size, NULL));
         sorter_pop(&by_size)) {
        put_mib(table_writer_cell(&table), holder->bytes);
        table_writer_int(&table, holder->blocks, "");
        table_writer_text(&table, holder->name, "");
        table_writer_end_row(&table);
    }
    table_writer_close(&table);
    sorter_free(&by_size);
}

static void put_steps(const struct memory_details *details)
{
    const size_t count = details->step_count, first = count - MIN(count, MEMORY_TEXT_STEPS);
    if (!count)
        return;
    say("\n");
    if (first)
        say("The last %d of %zu steps:\n", MEMORY_TEXT_STEPS, count);
    struct table_writer table;
    begin_table(&table, "step,peak MiB,reserved MiB,end MiB,growth MiB");
    for (size_t i = first; i < count; i++) {
        const struct memory_peak *const step = &details->steps[i % MEMORY_TEXT_STEPS];
        table_writer_int(&table, step->iteration, "");
        put_mib(table_writer_cell(&table), step->allocated_bytes);
        put_mib(table_writer_cell(&table), step->max_reserved_bytes);
        put_mib(table_writer_cell(&table), step->end_bytes);
        put_mib(table_writer_cell(&table), step->growth_bytes);
        table_writer_end_row(&table);
    }
    table_writer_close(&table);
}

void memory_text_finish(struct memory_text *text)
{
    end_device(text);
    const struct memory_peak *const peak = &text->shown.highest;
    if (text->devices.count && !failed()) {
        put_devices(&text->devices);
        say("\nAt the peak of %s %" PRId64 "%s:\n", peak->rank == ABSENT ? "device" : "rank",
            or_else(peak->rank, or_else(peak->device, 0)),
            text_is(peak->component, "GE") ? ", in the graph engine's allocator" : "");
        put_parts(peak);
        put_holders(&text->shown.by_op, "MiB,blocks,allocated by op");
        put_holders(&text->shown.by_module, "MiB,blocks,allocated in module");
        put_steps(&text->shown);
    }
    sorter_free(&text->devices);
    free_details(&text->shown);
}
