/*
 * The text encoding: one JSON object per record, `kind` first, absent fields left out.
 *
 * The parser accepts what jq writes: keys in any order, null for absent, an object over several
 * lines, 1e+16 for an integer. A declared field of the wrong type is an error.
 */
#ifndef STREAM_CODEC_NDJSON_H
#define STREAM_CODEC_NDJSON_H

#include "base/spill/spool.h"
#include "stream/record.h"

enum { NDJSON_LINE_MAX = 16 << 20, NDJSON_DEPTH_MAX = 64 };

/* Writes one line, with its newline. */
void ndjson_put(struct buffer *out, const struct record *record);

/* Writes one value as JSON, or `null` if it is absent. */
void ndjson_put_value(struct buffer *out, struct value value);

/* Whether the text is one JSON value on one line. */
bool ndjson_is_value(const struct text *text);

/* Complete records are pushed onto `records`. */
struct ndjson_parser *ndjson_parser_new(struct spool *records);
void ndjson_parser_free(struct ndjson_parser *parser);

/* Returns null, or what is wrong. After an error the parser cannot be used. */
const char *ndjson_parse(struct ndjson_parser *parser, const uint8_t *line, size_t size);

/* Whether a record has begun and not ended. */
bool ndjson_is_inside_record(const struct ndjson_parser *parser);

#endif
