/* One raw file, with flags in place of the metadata. Its times stay on its own clock. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/layout/layout.h"
#include "decode/raw/catalog.h"

enum { USUAL_CHIP = 5, PLATFORM_MAX = 64 };

static const struct family *find_family(const struct node *file, const struct raw_options *raw,
                                        const struct chip *chip)
{
    if (raw->family)
        return family_named(raw->family, chip);
    return family_for_file(file_name_parse(file->name).stem->bytes, ON_HOST | ON_DEVICE, chip);
}

static bool claims(struct node *node, bool is_given, const struct decode_options *options)
{
    return is_given && !node->is_folder && find_family(node, &options->raw, NULL);
}

static const struct chip *find_chip(const struct node *file, const struct raw_options *raw)
{
    if (raw->chip != ABSENT)
        return chip_find(raw->chip);
    const struct chip *chip = chip_find(USUAL_CHIP);
    for (int64_t platform = 1; platform < PLATFORM_MAX && !(chip && find_family(file, raw, chip));
         platform++)
        chip = chip_find(platform);
    return chip;
}

static yajl_val settings_with_events(const char *events)
{
    if (!events || events[strspn(events, "0123456789abcdefABCDEFxX, ")])
        return NULL;
    char *const json =
        xformat("{\"ai_core_profiling_events\":\"%s\",\"aiv_profiling_events\":\"%s\","
                "\"l2CacheTaskProfilingEvents\":\"%s\"}",
                events, events, events);
    yajl_val settings = yajl_tree_parse(json, NULL, 0);
    free(json);
    return settings;
}

static void decode(struct decoder *decoder, struct node *file)
{
    const struct raw_options *const raw = &decoder->options->raw;
    const struct chip *const chip = decoder->chip = find_chip(file, raw);
    const struct family *const family = chip ? find_family(file, raw, chip) : NULL;
    if (!family) {
        decoder_refuse(decoder, "%s: %s; the known ones are %s", file->path,
                       chip ? "that chip does not write this file" : "unknown chip", chip_list());
        return;
    }
    struct side *const side =
        decoder_add_side(decoder, family->sides & ON_DEVICE ? ON_DEVICE : ON_HOST, NULL);
    const char *const usual_mhz = side->type == ON_DEVICE ? chip->counter_mhz : "1000";
    side->settings = settings_with_events(raw->events);
    if (!clock_set_rate(&side->clock, raw->mhz ? raw->mhz : usual_mhz) ||
        (raw->events && !side->settings)) {
        decoder_refuse(decoder,
                       "%s: --mhz takes a rate such as 49.999001, and --events a list "
                       "such as 0x8,0xa",
                       file->path);
        return;
    }
    if (!raw->mhz)
        decoder_note(decoder, "assumed_rate", IN_FILE(file->path),
                     "assuming chip %" PRId64 " at %s MHz; use --chip and --mhz to change that",
                     chip->platform, usual_mhz);
    side->device.device = or_else(raw->device, or_else(file_name_parse(file->name).device, 0));
    side->device.has_subtasks = (chip->traits & CHIP_STARS) != 0;
    decoder->expanded_ids = raw->expanded_ids;
    decoder->capture.origin = TEXT("0");
    decoder->capture.clock = TEXT("device");
    decoder_add_file(decoder, side, family, file);
    decoder_run(decoder);
}

const struct layout raw_layout = {claims, decode};
