#include "decode/labels.h"

#include "base/memory.h"
#include "base/regexp.h"
#include "model/field_ref.h"

enum { LABELS_MAX = 32, LABEL_NAME_MAX = 64 };

struct label {
    const struct text *name;
    regex_t regex;
};

const struct text *labels_add(struct labels *labels, const char *definition)
{
    const size_t size =
        strspn(definition, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (!size || size > LABEL_NAME_MAX || definition[size] != '=')
        return text_format("give NAME=REGEX, with a name of up to %d letters, digits and _",
                           LABEL_NAME_MAX);
    if (labels->count == LABELS_MAX)
        return text_format("at most %d labels can be given", LABELS_MAX);
    const struct text *const name = text_intern(definition, size);
    if (list_contains("kind,start_ns,duration_ns", name->bytes))
        return text_format("a label cannot be called %s", name->bytes);
    for (size_t i = 0; i < labels->count; i++) {
        if (text_equal(labels->items[i]->name, name))
            return TEXT("that name is given twice");
    }
    struct label *const label = xmalloc(sizeof *label);
    label->name = name;
    const struct text *const problem =
        regexp_compile_with_groups(&label->regex, definition + size + 1);
    if (problem)
        free(label);
    else
        *APPEND(labels->items, labels->count) = label;
    return problem;
}

/* Digits become a number, so that 4 sorts before 32. */
static struct value value_in(const struct label *label, const char *path)
{
    regmatch_t matches[2];
    if (regexec(&label->regex, path, COUNT_OF(matches), matches, 0))
        return (struct value){0};
    const regmatch_t match = matches[matches[1].rm_so >= 0];
    const struct text *const text =
        text_intern(path + match.rm_so, (size_t)(match.rm_eo - match.rm_so));
    int64_t number = 0;
    if (strspn(text->bytes, "0123456789") == text->size && parse_int(text->bytes, &number))
        return int_value(number);
    return text_value(text);
}

void labels_put_capture(const struct labels *labels, struct writer *writer,
                        const struct capture *capture)
{
    static struct wide_record record;
    struct capture *const copy = record_copy(&record, &capture->head);
    const char *const path = text_or(capture->path, text_or(capture->name, ""));
    for (size_t i = 0; i < labels->count; i++) {
        const struct text *const name = labels->items[i]->name;
        const struct value value = value_in(labels->items[i], path);
        if (!value.type)
            diag_note("%s: the path does not match the label %s", path, name->bytes);
        record_clear(&record, label_field(name));
        record_set(&record, label_field(name), value);
        if (!copy->labels)
            copy->labels = name;
        else if (!list_contains(copy->labels->bytes, name->bytes))
            copy->labels = text_format("%s,%s", copy->labels->bytes, name->bytes);
    }
    writer_put(writer, &record.head);
}
