/* Op names that strain a reader: awkward ones, and very many. */
#include <inttypes.h>
#include <stdio.h>

#include "parts.h"

static const char *const awkward[] = {
    "say \"cheese\"",
    "one,two;three",
    "it's; DROP TABLE TASK; --",
    "scope::inner:0",
    "back\\slash",
    "bell\a tab\t escape\x1b[31m",
    "latin\xe9 torn\xe4\xb8",
    "\xe7\x9f\xa9\xe9\x98\xb5\xe4\xb9\x98 \xf0\x9f\x9a\x80",
    "</script><b>&amp;",
    "=1+1",
    "+plus",
    "-minus",
    "@SUM(A1)",
    "$(true) `true` %s %n",
    " padded ",
};

static bool are_awkward;
static int64_t distinct;
static int64_t ops; /* of this capture so far */

static void configure(struct settings *settings)
{
    (void)settings;
    require_range("names", distinct, 0, INT64_MAX);
    if (distinct && are_awkward)
        usage_error("--names and --awkward-names exclude each other");
}

static void restart(struct capture *capture)
{
    (void)capture;
    ops = 0;
}

static void rename_op(struct stream *stream, struct op *op)
{
    static char name[48];
    if (are_awkward && ops % 2 == 0) {
        op->name = op->type = awkward[(size_t)ops / 2 % COUNT_OF(awkward)];
    } else if (distinct && snprintf(name, sizeof name, "model/node_%" PRId64, ops % distinct) > 0) {
        if (ops < distinct) /* name_key() would take memory for each */
            name_declare(stream->device->capture, name);
        op->name = name;
        op->name_key = name_hash(name);
    }
    ops++;
}

static const struct flag flags[] = {
    {0, "awkward-names", NULL, "put quotes, control bytes, bad UTF-8, markup and formulas in names",
     .on = &are_awkward},
    {0, "names", "N", "give the ops N distinct names", .integer = &distinct},
    {0},
};

const struct part names_part = {
    .flags = flags, .configure = configure, .open = restart, .before_op = rename_op};
