/*
 * Reads the JSON of a timeline. The bytes since the last checkpoint stay in the input, so that
 * they can be read again after an error. The parser first tries to repair them. If that fails, it
 * searches for the next event. A truncated event may have absorbed complete events as its values,
 * so the search starts inside it.
 */
#include "base/io/encoding.h"
#include "base/memory.h"
#include "decode/import/timeline/json/parser.h"
#include "decode/import/timeline/json/repair.h"
#include "stream/codec/unzstd.h"

enum { HELD_MAX = 16 << 20 };

static void release_before(struct parser *parser, int64_t offset)
{
    input_consume(parser->input, (size_t)(offset - parser->input->offset));
}

/* Continues at the next brace that could open an event. Returns false if there is none. */
static bool search_for_event(struct parser *parser)
{
    struct input *const input = parser->input;
    const struct checkpoint from = parser->checkpoint;
    release_before(parser, or_else(from.offset, parser->offset));
    if (parser->level >= IN_EVENT || parser->level == IN_DOCUMENT) /* not the same brace again */
        input_consume(input, MIN(input_fill(input, 1), 1));
    while (input_fill(input, 1) && *input_bytes(input) != '{')
        input_consume(input, 1);
    parser->is_searching = true;
    parser_start(parser, input->offset, IN_LIST);
    return input_available(input) > 0;
}

/* Broken bytes are reported only once, until the next event has been read. */
static void report_bad_json(struct parser *parser, int64_t offset, const char *why)
{
    if (!parser->is_searching)
        decoder_damage(parser->import->decoder, "bad_json", place_at(parser, offset),
                       "bad JSON (%.*s)%s", (int)strcspn(why, "\n"), why,
                       parser->level >= IN_EVENT ? "; this event is lost" : " between events");
}

static bool recover_from_syntax(struct parser *parser, int64_t offset)
{
    const struct checkpoint from = parser->checkpoint;
    if (from.offset != ABSENT && from.offset != parser->repaired_offset &&
        (parser->level >= IN_EVENT || parser->level == IN_DOCUMENT)) {
        parser_start(parser, from.offset, from.level);
        parser->repaired_offset = from.offset;
        parser->is_repairing = true;
        return true;
    }
    unsigned char *const error = yajl_get_error(parser->yajl, 0, NULL, 0);
    report_bad_json(parser, offset, (const char *)error);
    yajl_free_error(parser->yajl, error);
    return search_for_event(parser);
}

/* Frees the bytes that will not be read again. Returns false if nothing more can be read. */
static bool limit_held_bytes(struct parser *parser)
{
    const int64_t held = parser->offset - or_else(parser->checkpoint.offset, parser->offset);
    if ((held > HELD_MAX && parser->level >= IN_EVENT) ||
        parser->offset - parser->quiet_since > HELD_MAX) {
        report_bad_json(parser, parser->offset, "a value has no end");
        return search_for_event(parser);
    }
    if (held > HELD_MAX)
        parser->checkpoint.offset = ABSENT;
    release_before(parser, or_else(parser->checkpoint.offset, parser->offset));
    return true;
}

static bool recover_from_stop(struct parser *parser, int64_t offset)
{
    const int64_t start = parser->checkpoint.offset;
    const bool was_repairing = parser->is_repairing;
    switch (parser->stop) {
    case READ_AHEAD:
        parser_resume(parser);
        return limit_held_bytes(parser);
    case IS_DOCUMENT:
    case IS_EVENT:
        parser->level = IN_LIST;
        report_bad_json(parser, start,
                        parser->stop == IS_EVENT ? "the list was closed"
                                                 : "another timeline starts");
        parser_start(parser, start, parser->stop == IS_EVENT ? IN_LIST : OUTSIDE);
        parser->reread_offset = start;
        parser->is_repairing = was_repairing;
        return true;
    case BAD_EVENT:
        if (!parser->is_searching || parser->event_builder.event.phase)
            decoder_damage(parser->import->decoder, "bad_event", place_at(parser, start),
                           "an event %s, and was skipped", parser->event_builder.problem);
        parser->level = IN_EVENT;
        return search_for_event(parser);
    default:
        report_bad_json(parser, offset,
                        parser->stop == TOO_DEEP ? "nested too deep" : "another list starts");
        return search_for_event(parser);
    }
}

/* These return false if nothing more can be read. */
static bool reach_end(struct parser *parser)
{
    struct decoder *const decoder = parser->import->decoder;
    const struct place end = place_at(parser, parser->offset);
    if (parser->level == IN_DOCUMENT || parser->level >= IN_EVENT ||
        (parser->level == IN_LIST && parser->is_wrapped)) {
        if (!parser->is_searching)
            decoder_damage(decoder, "cut_json", end, "%s",
                           parser->level >= IN_EVENT
                               ? "the file ends inside an event, which is lost"
                               : "the file ends without its closing bracket");
    } else if (yajl_parse(parser->yajl, (const uint8_t *)"\n", 1) != yajl_status_ok) {
        /* yajl held back a last token, until it saw what follows. */
        report_bad_json(parser, parser->offset, "extra bytes at the end");
    } else {
        if (parser->level == IN_LIST && !parser->is_searching)
            decoder_note(decoder, "open_list", end,
                         "the list ends without its closing bracket; the format allows that, but "
                         "the writer may have been stopped");
        return false;
    }
    return search_for_event(parser);
}

static bool parse_some(struct parser *parser)
{
    struct input *const input = parser->input;
    const size_t held = (size_t)(parser->offset - input->offset);
    size_t size = input_fill(input, held + 1) - held;
    if (!size)
        return !failed() && reach_end(parser);
    yajl_status status;
    if (parser->is_repairing) {
        parser->fixed.size = 0;
        size = repair_token(input, held, &parser->fixed);
        status = yajl_parse(parser->yajl, (uint8_t *)parser->fixed.bytes, parser->fixed.size);
    } else {
        status = yajl_parse(parser->yajl, input_bytes(input) + held, size);
    }
    if (status == yajl_status_ok) {
        parser->offset += (int64_t)size;
        return limit_held_bytes(parser);
    }
    const size_t taken = MIN(yajl_get_bytes_consumed(parser->yajl), size);
    const int64_t offset = parser->offset + (int64_t)(taken ? taken - 1 : 0);
    return status == yajl_status_error ? recover_from_syntax(parser, offset)
                                       : recover_from_stop(parser, offset);
}

static void read_utf8(struct timeline_import *import, struct input *input)
{
    struct parser *const parser = xcalloc(1, sizeof *parser);
    const struct decode_options *const options = import->decoder->options;
    parser->import = import;
    parser->input = input;
    parser->repaired_offset = parser->reread_offset = ABSENT;
    import->file_count++;
    input_consume(input, timeline_mark_size(input));
    parser_start(parser, input->offset, OUTSIDE);
    while (!failed() && parse_some(parser)) {
        if (options->progress && input->unread > 0)
            options->progress(input->name, input->offset, input->offset + input->unread);
    }
    input_consume(input, input_available(input));
    yajl_free(parser->yajl);
    event_builder_free(&parser->event_builder);
    buffer_free(&parser->nested);
    buffer_free(&parser->fixed);
    buffer_free(&parser->unread_keys);
    free(parser);
}

void timeline_import_read(struct timeline_import *import, struct input *input)
{
    if (utf16_comes_next(input)) {
        struct input recoded;
        utf16_open(&recoded, input);
        read_utf8(import, &recoded);
        utf16_close(&recoded);
    } else {
        read_utf8(import, input);
    }
    if (unzstd_was_cut(input)) /* a list that is cut between events does not show it */
        decoder_damage(import->decoder, "cut_archive", IN_FILE(input->name),
                       "the zstd data is cut short; the rest is lost");
}
