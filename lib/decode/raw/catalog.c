#include "decode/raw/catalog.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/memory.h"
#include "decode/layout/folder_info.h"
#include "decode/layout/job_names.h"
#include "decode/raw/slices.h"

const struct family *const families[] = {
#define FAMILY(name) &name##_family,
#include "decode/families/families.def"
#undef FAMILY
    NULL};

/* Cuts `mark` and the number after it off the end of the name, if they are there. */
static int64_t cut_number(const char *name, size_t *length, const char *mark)
{
    size_t digits = *length;
    while (digits && name[digits - 1] >= '0' && name[digits - 1] <= '9')
        digits--;
    int64_t number = 0;
    if (digits < strlen(mark) || memcmp(name + digits - strlen(mark), mark, strlen(mark)) != 0 ||
        !parse_decimal(name + digits, *length - digits, 0, &number, NULL))
        return ABSENT;
    *length = digits - strlen(mark);
    return number;
}

struct file_name file_name_parse(const char *name)
{
    struct file_name parts = {.unaging = strncmp(name, "unaging.", 8) == 0};
    if (parts.unaging || strncmp(name, "aging.", 6) == 0)
        name = strchr(name, '.') + 1;
    size_t length = strlen(name);
    parts.slice = cut_number(name, &length, ".slice_");
    length = job_name_without_job(name, length);
    parts.device = cut_number(name, &length, ".");
    parts.stem = job_stem_normalized(text_intern(name, length));
    return parts;
}

bool file_name_matches(const char *patterns, const char *name)
{
    char *const copy = xstrdup(patterns);
    char *rest = copy;
    bool found = false;
    for (const char *pattern; !found && (pattern = strsep(&rest, "|"));)
        found = fnmatch(pattern, name, 0) == 0;
    free(copy);
    return found;
}

bool file_is_marker(const char *name)
{
    return file_name_matches("*.done|*.complete|*.zip|*.join|.*", name);
}

static bool supports_chip(const struct family *family, const struct chip *chip)
{
    return !chip || (chip->traits & family->chip_needs) == family->chip_needs;
}

const struct family *family_for_file(const char *stem, uint32_t sides, const struct chip *chip)
{
    const struct family *const *family = families;
    while (*family && !((*family)->sides & sides && supports_chip(*family, chip) &&
                        file_name_matches((*family)->files, stem)))
        family++;
    return *family;
}

const struct family *family_named(const char *name, const struct chip *chip)
{
    const struct family *const *family = families;
    while (*family && !(strcmp((*family)->name, name) == 0 && supports_chip(*family, chip)))
        family++;
    return *family;
}

bool decode_knows_family(const char *name)
{
    return family_named(name, NULL) != NULL;
}

const char *decode_family_name(size_t index)
{
    for (const struct family *const *family = families; *family; family++) {
        if (family_named((*family)->name, NULL) == *family && index-- == 0)
            return (*family)->name;
    }
    return NULL;
}

void decoder_add_file(struct decoder *decoder, struct side *side, const struct family *family,
                      const struct node *file)
{
    const char *const read_error = file->parent ? node_read_error(file) : NULL;
    if (read_error) {
        decoder_damage(decoder, "unreadable_file", (struct place){file->path, ABSENT, file->size},
                       "cannot read: %s; its %" PRId64 " bytes were skipped", read_error,
                       file->size);
        return;
    }
    const struct file_name name = file_name_parse(file->name);
    struct source *source = NULL;
    for (size_t i = decoder->source_count; !source && i-- > 0;) {
        struct source *const other = decoder->sources[i];
        if (other->family == family && other->side == side && other->unaging == name.unaging &&
            strcmp(other->stem, name.stem->bytes) == 0)
            source = other;
    }
    if (!source) {
        const struct source fresh = {.family = family,
                                     .decoder = decoder,
                                     .side = side,
                                     .stem = name.stem->bytes,
                                     .unaging = name.unaging,
                                     .state = xcalloc(1, family->state_size)};
        source = *APPEND(decoder->sources, decoder->source_count) = xmemdup(&fresh, sizeof fresh);
    }
    size_t at = source->slice_count;
    (void)APPEND(source->slices, source->slice_count);
    const int64_t number = or_else(name.slice, 0);
    for (; at && source->slices[at - 1].number > number; at--)
        source->slices[at] = source->slices[at - 1];
    source->slices[at] = (struct slice){file, number, file_promised_size(file)};
}

void source_pass_to(struct source *source, const struct family *family)
{
    free(source->state);
    source->family = family;
    source->state = xcalloc(1, family->state_size);
}

static void note_unknown(struct decoder *decoder, const struct node *first, int64_t files,
                         int64_t bytes)
{
    if (first && bytes)
        decoder_note(decoder, "unknown_family", (struct place){first->path, ABSENT, bytes},
                     "no family of this name is known for this chip; %" PRId64 " bytes in %" PRId64
                     " file%s were not read",
                     bytes, files, files == 1 ? "" : "s");
}

void decoder_add_folder(struct decoder *decoder, struct side *side, struct node *folder)
{
    size_t count = 0;
    struct node **const files = node_children(folder, &count);
    const struct text *stem = NULL;
    const struct family *family = NULL;
    const struct node *first = NULL;
    int64_t unknown_files = 0, unknown_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (files[i]->is_folder || file_is_marker(files[i]->name))
            continue;
        const struct file_name name = file_name_parse(files[i]->name);
        if (!text_equal(name.stem, stem)) {
            note_unknown(decoder, first, unknown_files, unknown_bytes);
            unknown_files = unknown_bytes = 0;
            stem = name.stem;
            first = files[i];
            family = family_for_file(stem->bytes, side->type, decoder->chip);
        }
        if (family)
            decoder_add_file(decoder, side, family, files[i]);
        unknown_files += !family;
        unknown_bytes += family ? 0 : files[i]->size;
    }
    note_unknown(decoder, first, unknown_files, unknown_bytes);
}

bool decoder_has_data(const struct decoder *decoder, enum side_type type)
{
    for (size_t i = 0; i < decoder->source_count; i++) {
        if (decoder->sources[i]->side->type == type && source_size(decoder->sources[i]))
            return true;
    }
    return false;
}
