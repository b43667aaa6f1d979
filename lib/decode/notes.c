#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "decode/raw/catalog.h"

enum { NOTES_PER_CODE = 20, NOTE_MAX = 2048 };

struct code_count {
    const struct text *code;
    int64_t count;
    bool is_damage;
};

/* Null unless the file is a slice of a raw family. */
static const struct text *family_of(const char *path)
{
    const char *const slash = strrchr(path, '/');
    const struct file_name name = file_name_parse(slash ? slash + 1 : path);
    const struct family *const family =
        name.slice == ABSENT ? NULL : family_for_file(name.stem->bytes, ON_HOST | ON_DEVICE, NULL);
    return family ? text_of(family->name) : NULL;
}

static void put_note(struct decoder *decoder, const struct code_count *code, struct place place,
                     const char *what)
{
    struct note note = note_blank;
    note.code = code->code;
    note.text = text_of(what);
    note.file = text_of(place.file);
    note.family = family_of(place.file);
    note.offset = place.offset;
    note.count = place.count;
    note.damage = code->is_damage;
    decoder_put(decoder, &note.head);
    if (place.offset == ABSENT)
        diag_note("%s: %s", place.file, what);
    else
        diag_note("%s: offset %" PRId64 ": %s", place.file, place.offset, what);
}

__attribute__((format(printf, 5, 0))) static void report(struct decoder *decoder, const char *code,
                                                         bool is_damage, struct place place,
                                                         const char *format, va_list arguments)
{
    const struct text *const name = text_of(code);
    struct code_count *const seen = map_obtain(&decoder->notes_by_code, name->hash, sizeof *seen);
    *seen = (struct code_count){name, seen->count + 1, is_damage};
    if (is_damage)
        writer_count_damage(decoder->writer);
    if (seen->count > NOTES_PER_CODE)
        return;
    char what[NOTE_MAX];
    vsnprintf(what, sizeof what, format, arguments);
    put_note(decoder, seen, place, what);
}

void decoder_note(struct decoder *decoder, const char *code, struct place place, const char *format,
                  ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(decoder, code, false, place, format, arguments);
    va_end(arguments);
}

void decoder_damage(struct decoder *decoder, const char *code, struct place place,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(decoder, code, true, place, format, arguments);
    va_end(arguments);
}

void decoder_sum_up_notes(struct decoder *decoder)
{
    const struct code_count *seen;
    MAP_EACH (seen, &decoder->notes_by_code) {
        const int64_t more = seen->count - NOTES_PER_CODE;
        if (more > 0)
            put_note(
                decoder, seen,
                (struct place){text_or(decoder->capture.name, "input"), ABSENT, more},
                text_format("and %" PRId64 " more of type '%s'", more, seen->code->bytes)->bytes);
    }
}

bool decoder_refuse(struct decoder *decoder, const char *format, ...)
{
    char why[NOTE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    if (!decoder->refusal)
        decoder->refusal = text_of(why);
    return false;
}

yajl_val decoder_read_json(struct decoder *decoder, const struct node *file)
{
    const struct text *problem = NULL;
    yajl_val tree = metadata_read(file, &problem);
    if (problem)
        decoder_refuse(decoder, "%s", problem->bytes);
    return tree;
}
