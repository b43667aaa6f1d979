/*
 * What the libFuzzer targets share. A target is a file in targets/ with the two functions below.
 * It runs in a scratch folder of its own, which tests/fuzz/run has prepared.
 *
 * Findings are a sanitizer's report, a hang, and a fatal() that names no limit. A refusal is
 * none. With FUZZ_VERBOSE set, the library's messages are shown.
 */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "decode/decode.h"

void target_start(void);
void target_run(const uint8_t *bytes, size_t size);

_Noreturn void finding(const char *format, ...) PRINTF_LIKE(1);

/* False if the target was started as TARGET:PART, for another part. */
bool part_is_chosen(const char *name);

/* Forgets any failure, as the start of the next program in a pipeline would. */
void next_program(void);

void file_write(const char *path, const void *bytes, size_t size);
void file_read(const char *path, struct buffer *contents);

/* Starts a stream in a file with the program's name. If nothing reads it, it is dropped. */
struct writer *pipe_open(const char *program, bool is_read, struct writer_options encoding);

/*
 * Takes a stream through the filters of an export, as far as they accept it, and into a few of the
 * sinks. Those are chosen by the input's checksum: all would be slow, and a finding must repeat.
 */
void chain_from_stream(const char *path, uint32_t checksum);

/* Decodes the capture. One stream in FUZZ_ONE_IN goes on as above; with 0, none does. */
void chain_from_capture(const char *path, struct raw_options raw, uint32_t checksum);

/* For the chain: the next of its choices, below `sides`; and one of the sinks, chosen so. */
size_t roll(size_t sides);
void run_any_sink(const char *path);

/* Forgets the kinds and fields that the last input brought, which would soon reach their limits. */
void kinds_reset(void);

#endif
