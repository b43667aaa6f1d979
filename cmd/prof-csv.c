/* prof-csv: one kind of record as a table, or msprof's tables. */
#include <stdio.h>
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "format/msprof/vendor_csv.h"
#include "format/table/plain_csv.h"

static struct plain_csv_options plain;
static struct vendor_csv_options vendor;
static const char *output;
static bool wants_csv, wants_aligned, lists_tables;

static const struct flag flags[] = {
    {'k', "kind", "KIND", "write the records of this kind, with a column for each field",
     .text = &plain.kind},
    {'f', "fields", "FIELD,...", "write only these columns, in this order", .list = &plain.fields},
    {'t', "table", "NAME,...",
     "write these msprof tables; 'all' is the set that prof-export writes", .list = &vendor.tables},
    {0, "tables", NULL, "list the names of the tables", .on = &lists_tables},
    {'o', "output", "PATH", "write to this file; with -t, to this folder", .text = &output},
    {0, "vendor-layout", NULL, "with -t, write a folder for each capture, with msprof's file names",
     .on = &vendor.vendor_layout},
    {0, "by-iteration", NULL, "with -t, add the columns Model Name and Infer ID",
     .on = &vendor.by_iteration},
    {0, "no-torch", NULL, "with -t all, leave out the PyTorch profiler's tables",
     .on = &vendor.without_torch},
    {'c', "csv", NULL, "write CSV, even to a terminal", .on = &wants_csv},
    {'a', "aligned", NULL, "write aligned columns, even to a pipe", .on = &wants_aligned},
    {0},
};

static const struct program program = {
    .name = "prof-csv",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Writes records as CSV, or as aligned columns at a terminal. Without -k or -t, it\n"
               "writes the tasks, or the only kind of data in the input.",
    .examples = "  prof-csv -t op_summary PROF_x\n"
                "  prof-csv -t all -o tables run.pp\n"
                "  prof-csv -k op -f name,start_ns,duration_ns run.pp\n",
    .flags = flags,
};

static void check_flags(void)
{
    if (vendor.tables.count && (plain.kind || plain.fields.count))
        usage_error("-t cannot be used with -k or -f");
    if (vendor_csv_usage_error(&vendor))
        usage_error("%s", vendor_csv_usage_error(&vendor)->bytes);
}

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    if (lists_tables) {
        for (size_t i = 0; vendor_table_name(i); i++)
            puts(vendor_table_name(i));
        return program_finish();
    }
    output = output && strcmp(output, "-") == 0 ? NULL : output;
    plain.path = vendor.folder = output;
    check_flags();
    load_operands(&program, argv, paths, vendor.tables.count ? LOAD_FOR_EXPORT : LOAD_ALL);
    const bool is_aligned = wants_aligned || (!wants_csv && !output && isatty(STDOUT_FILENO));
    plain.style = vendor.style = is_aligned ? TABLE_STYLE_ALIGNED : TABLE_STYLE_CSV;
    if (vendor.tables.count)
        vendor_csv_run(&vendor, paths);
    else
        plain_csv_run(&plain, paths);
    return program_finish();
}
