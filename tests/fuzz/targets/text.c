/* The parsers of short texts. An input is the name of a part, and a line for each argument. */
#include "decode/labels.c" /* NOLINT(bugprone-suspicious-include): no program frees labels */

#include "../harness.h"
#include "base/json_check.h"
#include "decode/import/timeline/json/repair.h"
#include "derive/roofline/work.h"
#include "derive/slice/ranges.h"
#include "format/timeline/pieces.h"
#include "format/timeline/track_switches.h"
#include "front/torch/folder.h"
#include "model/host/frames.h"
#include "model/parallel.h"

/* Null for an empty line, and after the last. */
static const struct text *next_line(char **lines)
{
    const char *const line = strsep(lines, "\n");
    return line && *line ? text_of(line) : NULL;
}

static const char *as_file(const char *path, const char *text)
{
    file_write(path, text, strlen(text));
    return path;
}

static void shapes(char *lines)
{
    struct task op = task_blank;
    const struct text **const fields[] = {&op.op_type,       &op.input_shapes,  &op.input_dtypes,
                                          &op.input_formats, &op.output_shapes, &op.output_dtypes,
                                          &op.output_formats};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = next_line(&lines);
    op.name = op.op_type;
    struct recent cache = {0};
    const struct op_work work = *op_work_of(&cache, &op);
    if (isinf(work.flops) || isinf(work.bytes) || work.flops <= 0 || work.bytes <= 0)
        finding("an op has %g flops and %g bytes", work.flops, work.bytes);
    recent_free(&cache);
}

static void op_name(char *lines)
{
    struct task op = task_blank;
    op.name = next_line(&lines);
    op.op_type = next_line(&lines);
    if (op.name && !task_base_type(&op))
        finding("an op with a name has no base type");
    category_name(task_category(&op));
    comm_group_digits(op.name);
}

static void frame(char *lines)
{
    const struct text *const text = text_of(lines);
    frame_is_users(text->bytes);
    frame_of_user_in(text);
    frame_without_address(text);
    frame_starts_backward(text);
}

static void label(char *lines)
{
    struct labels labels = {0};
    labels_add(&labels, strsep(&lines, "\n"));
    if (!labels.count)
        return;
    struct capture capture = capture_blank;
    capture.path = next_line(&lines);
    struct writer *const writer = pipe_open("prof-decode", false, (struct writer_options){0});
    labels_put_capture(&labels, writer, &capture);
    writer_finish(writer);
    regfree(&labels.items[0]->regex);
    free(labels.items[0]);
    free(labels.items);
}

static void numbers(char *lines)
{
    int64_t number = 0;
    struct parallel_group group = parallel_group_blank;
    group.members = next_line(&lines);
    const char *const text = text_or(next_line(&lines), "");
    parse_duration(text, &number);
    parse_size(text, &number);
    parse_int(text, &number);
    parallel_group_member(&group, number);
    struct ranges ranges = {0};
    ranges_add(&ranges, text_or(group.members, ""));
    ranges_free(&ranges);
}

/* A string that the repair has closed must be valid JSON. */
static void repair(char *lines)
{
    struct input input;
    if (!input_open(&input, as_file("input", lines)))
        finding("%s", diag_failure());
    struct buffer token = {0};
    for (size_t size; input_fill(&input, 1); input_consume(&input, size), token.size = 0) {
        size = repair_token(&input, 0, &token);
        if (!size || size > input_available(&input))
            finding("a token has %zu bytes", size);
        bool is_closed_ascii = token.bytes[0] == '"' && input_fill(&input, size + 1) > size;
        for (size_t i = 0; i < token.size; i++)
            is_closed_ascii &= (uint8_t)token.bytes[i] < 0x80;
        struct json_fault fault;
        if (is_closed_ascii && !json_check(token.bytes, token.size, 1, false, &fault))
            finding("%s is not repaired: %s", buffer_string(&token), fault.why);
    }
    buffer_free(&token);
    input_close(&input);
}

static void slice_config(char *lines)
{
    split_plan_read(as_file("input", lines), &(struct split_plan){0});
}

static void reports(char *lines)
{
    const struct text *tracks = NULL;
    track_switches_read(as_file("input", lines), &tracks);
}

static void torch_settings(char *lines)
{
    const char *folder = "run_ascend_pt";
    as_file("run_ascend_pt/profiler_info_0.json", lines);
    struct torch_folders folders = torch_folders_find((struct words){&folder, 1});
    torch_folders_free(&folders);
}

static const struct part {
    const char *name;
    void (*run)(char *lines);
} parts[] = {
    {"shapes", shapes},
    {"name", op_name},
    {"frame", frame},
    {"label", label},
    {"numbers", numbers},
    {"repair", repair},
    {"slice-config", slice_config},
    {"reports", reports},
    {"torch-settings", torch_settings},
};

void target_start(void)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (part_is_chosen(parts[i].name))
            return;
    }
    finding("there is no such part");
}

void target_run(const uint8_t *bytes, size_t size)
{
    char *const text = strndup((const char *)bytes, size);
    char *lines = text;
    const char *const name = strsep(&lines, "\n");
    for (size_t i = 0; lines && i < COUNT_OF(parts); i++) {
        if (part_is_chosen(parts[i].name) && strcmp(name, parts[i].name) == 0)
            parts[i].run(lines);
    }
    free(text);
}
