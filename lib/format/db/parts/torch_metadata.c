/* The PyTorch profiler's rows of META_DATA: each is a member of profiler_metadata.json, as JSON. */
#include "base/io/input.h"
#include "base/json.h"
#include "format/db/parts/db_part.h"

enum { METADATA_MAX = 16 << 20 };

/* prof-decode reports a file that is not JSON. */
static const char add_members[] =
    "INSERT INTO META_DATA SELECT key, CASE WHEN type IN ('object', 'array') THEN value "
    "WHEN type IN ('true', 'false') THEN type ELSE json_quote(value) END "
    "FROM json_each(CASE WHEN json_valid(?1) THEN ?1 ELSE '{}' END) "
    "WHERE key NOT IN (SELECT name FROM META_DATA)";

static void add_variable(struct db_run *run, const struct record *record)
{
    const struct env_var *const variable = as_env_var(record);
    struct buffer *const json = run->state;
    if (!variable->name || json->size > METADATA_MAX)
        return;
    buffer_add_string(json, json->size ? "," : "{\"ENV_VARIABLES\":{");
    json_put_text(json, variable->name);
    buffer_add_char(json, ':');
    json_put_text(json, variable->value ? variable->value : TEXT(""));
}

static void add_file(struct database *db, const char *path)
{
    struct input input;
    if (!input_open(&input, path))
        return;
    const size_t size = input_fill(&input, METADATA_MAX + 1);
    const char *const json = (const char *)input_bytes(&input);
    const char *const object = size ? memchr(json, '{', size) : NULL; /* after any BOM */
    if (size > METADATA_MAX)
        diag_note("%s: is over the limit of %d MiB, and is not in the database", path,
                  METADATA_MAX >> 20);
    else if (object)
        db_execute_with(db, add_members, object, size - (size_t)(object - json));
    input_close(&input);
}

static void close_part(struct db_run *run)
{
    struct buffer *const variables = run->state;
    if (run->metadata_path)
        add_file(run->db, run->metadata_path);
    if (variables->size) {
        buffer_add_string(variables, "}}");
        db_execute_with(run->db, add_members, variables->bytes, variables->size);
    }
    buffer_free(variables);
}

const struct db_part torch_metadata_db_part = {
    .kinds = {KIND_ENV_VAR},
    .is_torch = true,
    .state_size = sizeof(struct buffer),
    .record = add_variable,
    .close = close_part,
};
