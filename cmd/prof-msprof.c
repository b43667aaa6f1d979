/* prof-msprof: accepts msprof's command lines, and runs the filters. */
#include "base/memory.h"
#include "cli/program.h"
#include "front/msprof/commands.h"
#include "front/msprof/reply.h"

static struct request request = {.model = ABSENT,
                                 .iteration = ABSENT,
                                 .iteration_count = ABSENT,
                                 .data_type = ABSENT,
                                 .id = ABSENT};

static const struct flag flags[] = {
    {0, "collection-dir", "DIR", "a PROF_* folder, or a folder that contains several (also -dir)",
     .text = &request.folder},
    {0, "output-dir", "OUT", "write to OUT/<capture>/, not into the capture",
     .text = &request.output_dir},
    {0, "model-id", "ID", "export iterations of this model; 4294967295 means steps",
     .integer = &request.model},
    {0, "iteration-id", "N", "the first iteration to export", .integer = &request.iteration},
    {0, "iteration-count", "N", "the number of iterations to export (default 1)",
     .integer = &request.iteration_count},
    {0, "format", "csv|json", "the format of the tables (default csv)", .text = &request.format},
    {0, "reports", "FILE", "the tracks that the timeline shows (also -reports)",
     .text = &request.reports},
    {0, "slice-config", "FILE", "split the timeline as this msprof_slice.json says",
     .text = &request.slice_config},
    {0, "no-db", NULL, "do not write a database with the tables or timeline", .on = &request.no_db},
    {0, "clear", NULL, "after the export, remove what import stored", .on = &request.clear},
    {0, "cluster", NULL, "with import, fail unless the captures are the ranks of one job",
     .on = &request.cluster},
    {0, "data-type", "0-10", "query this data type instead of listing the models",
     .integer = &request.data_type},
    {0, "id", "N", "the rank or device to query; -1 for all", .integer = &request.id},
    {'r', "rule", "RULE,...", "with analyze, write only communication or communication_matrix",
     .text = &request.rules},
    {0},
};

static const struct program program = {
    .name = "prof-msprof",
    .operands = "import | query | info | analyze | export [summary | timeline | db]",
    .summary = "Replaces msprof.py, get_msprof_info.py and msprof --export=on, with the same\n"
               "commands, file names and replies.",
    .examples = "  prof-msprof export summary -dir PROF_x\n"
                "  prof-msprof query -dir PROF_x\n"
                "  prof-msprof query -dir job --data-type 7 --model-id 1 --iteration-id 2\n"
                "  prof-msprof export timeline -dir PROF_x --model-id 1 --iteration-id 3\n"
                "  prof-msprof --export=on --output=PROF_x --reports=reports.json\n",
    .flags = flags,
};

#define PART "model-id,iteration-id,iteration-count,no-db,clear"

static const struct action {
    const char *name;
    msprof_command *run;
    const char *flags; /* accepted in addition to --collection-dir and --output-dir */
    bool replies;      /* replies in JSON, even after a failure */
} actions[] = {
    {"import", msprof_import, "cluster", false},
    {"query", msprof_query, "", false},
    {"query --data-type", msprof_query_data, "data-type,id,model-id,iteration-id", true},
    {"analyze", msprof_analyze, "rule", false},
    {"info", msprof_info, "", true},
    {"export", msprof_export_all, PART ",format,reports,slice-config", false},
    {"export summary", msprof_export_summary, PART ",format,slice-config", false},
    {"export timeline", msprof_export_timeline, PART ",reports,slice-config", false},
    {"export db", msprof_export_db, "clear", false},
};

/* Options of msprof.py and msprof, each with our equivalent. NULL means that it is ignored. */
static const char *const spellings[][2] = {
    {"-dir", "--collection-dir"}, {"--output", "--collection-dir"},
    {"-reports", "--reports"},    {"--summary-format", "--format"},
    {"--export=on", "export"},    {"--parse=on", "import"},
    {"--query=on", "query"},      {"--type=db", "db"},
    {"--clear=on", "--clear"},    {"--type=text", NULL},
    {"--clear=off", NULL},        {"--export=off", NULL},
    {"--parse=off", NULL},        {"--query=off", NULL},
    {"--analyze=on", "analyze"},  {"--analyze=off", NULL},
};

static const char *translate_flag(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *const theirs = spellings[i][0], *const ours = spellings[i][1];
        const size_t length = strlen(theirs);
        if (strcmp(word, theirs) == 0)
            return ours;
        if (ours && strncmp(word, theirs, length) == 0 && word[length] == '=')
            return text_format("%s%s", ours, word + length)->bytes;
    }
    return word;
}

/* Returns the new argc. */
static int translate_flags(int argc, char **argv)
{
    int count = 1;
    for (int i = 1; i < argc; i++) {
        if ((argv[count] = (char *)translate_flag(argv[i])))
            count++;
    }
    argv[count] = NULL;
    return count;
}

static const struct action *find_action(struct words words)
{
    if (!words.count)
        usage_error("name a command: %s", program.operands);
    /* --type=db may come before --export=on. */
    const bool is_swapped = words.count == 2 && strcmp(words.items[1], "export") == 0;
    const struct text *name = text_of(words.items[is_swapped]);
    for (size_t i = 1; i < words.count; i++)
        name = text_format("%s %s", name->bytes, words.items[is_swapped ? 0 : i]);
    if (text_is(name, "query") && request.data_type != ABSENT)
        name = TEXT("query --data-type");
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (text_is(name, actions[i].name))
            return &actions[i];
    }
    usage_error("'%s' is not a command; the commands are %s", name->bytes, program.operands);
}

static bool is_given(const struct flag *flag)
{
    if (flag->integer)
        return *flag->integer != ABSENT;
    return flag->on ? *flag->on : *flag->text != NULL;
}

static void check_flags(const struct action *action)
{
    if (!request.folder)
        usage_error("name the capture with -dir");
    if (request.output_dir && !*request.output_dir)
        usage_error("--output-dir needs a value");
    for (const struct flag *flag = flags + 2; flag->name; flag++) {
        if (is_given(flag) && !list_contains(action->flags, flag->name))
            usage_error("%s does not accept --%s", action->name, flag->name);
    }
    if (request.format && !list_contains("csv,json", request.format))
        usage_error("--format takes csv or json, not '%s'", request.format);
    if (request.data_type != ABSENT && (request.data_type < 0 || request.data_type >= DATA_TYPES))
        usage_error("--data-type takes a number from 0 to %d", DATA_TYPES - 1);
    if (request.rules && !list_contains("communication,communication_matrix", request.rules) &&
        strcmp(request.rules, "communication,communication_matrix") != 0 &&
        strcmp(request.rules, "communication_matrix,communication") != 0)
        usage_error("--rule takes communication, communication_matrix or both");
    if (strncmp(action->name, "export", strlen("export")) != 0)
        return;
    if ((request.model == ABSENT) != (request.iteration == ABSENT))
        usage_error(
            "--model-id and --iteration-id must be used together; query lists their values");
    if (request.iteration_count != ABSENT && request.iteration_count < 1)
        usage_error("--iteration-count must be at least 1");
    if (request.iteration_count > 1 && request.model == ABSENT)
        diag_note("--iteration-count does nothing without --iteration-id; exporting the whole run");
}

int main(int argc, char **argv)
{
    const struct action *const action =
        find_action(program_start(&program, translate_flags(argc, argv), argv));
    check_flags(action);
    struct capture_dirs capture_dirs;
    if (capture_dirs_find(&capture_dirs, request.folder, request.output_dir))
        action->run(&request, &capture_dirs);
    else if (action->replies)
        reply_print(NULL);
    capture_dirs_free(&capture_dirs);
    return program_finish();
}
