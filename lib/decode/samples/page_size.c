#include "decode/samples/page_size.h"

#include "decode/samples/lines.h"

enum { USUAL_PAGE_BYTES = 4096, LARGE_PAGE_BYTES = 65536, LINES_MAX = 1 << 15 };

struct search {
    struct map mapped_pages; /* the sizes that one process has had in statm */
    size_t size_word;        /* where a line of statm begins */
    int64_t page_bytes;
};

static bool take_statm(void *context, const struct line *line)
{
    struct search *const search = context;
    const int64_t pages = line_int(line, search->size_word);
    if (pages > 0)
        map_put(&search->mapped_pages, (uint64_t)pages, search);
    return true;
}

/* stat has in bytes the size that statm has in pages. */
static bool take_stat(void *context, const struct line *line)
{
    struct search *const search = context;
    struct process_stat stat;
    if (!process_stat_parse(line, &stat) || stat.mapped_bytes <= 0)
        return true;
    for (int64_t size = USUAL_PAGE_BYTES; size <= LARGE_PAGE_BYTES; size *= 4) {
        if (stat.mapped_bytes % size == 0 &&
            map_get(&search->mapped_pages, (uint64_t)(stat.mapped_bytes / size)))
            search->page_bytes = size;
    }
    return !search->page_bytes;
}

/* On Arm, only a kernel with pages of 64 KiB has huge pages of 512 MiB. */
static bool take_meminfo(void *context, const struct line *line)
{
    struct search *const search = context;
    if (!line_after(line, "Hugepagesize:"))
        return true;
    if (line_int(line, 1) == 512 << 10)
        search->page_bytes = LARGE_PAGE_BYTES;
    return false;
}

static bool are_of_one_process(const struct source *memory, const struct source *cpu)
{
    if (memory->side != cpu->side)
        return false;
    if (memory->family == &host_mem_family)
        return cpu->family == &host_cpu_family;
    return memory->family == &process_memory_family && cpu->family == &process_cpu_family &&
           strncmp(memory->stem, cpu->stem, strcspn(memory->stem, "-") + 1) == 0;
}

/* Returns 0 if they do not show the page size. */
static int64_t page_bytes_in_samples(const struct decoder *decoder, const struct side *host)
{
    struct search search = {0};
    for (size_t i = 0; i < decoder->source_count && !search.page_bytes; i++) {
        struct source *const source = decoder->sources[i];
        if (source->side != host)
            continue;
        if (source->family == &system_memory_family)
            lines_peek(source, LINES_MAX, take_meminfo, &search);
        for (size_t j = 0; j < decoder->source_count; j++) {
            if (!are_of_one_process(source, decoder->sources[j]))
                continue;
            search.size_word = source->family == &host_mem_family ? 1 : 0;
            lines_peek(source, LINES_MAX, take_statm, &search);
            lines_peek(decoder->sources[j], LINES_MAX, take_stat, &search);
            map_free(&search.mapped_pages, NULL);
        }
    }
    return search.page_bytes;
}

bool find_page_size(struct source *source)
{
    struct decoder *const decoder = source->decoder;
    if (source->side->type != ON_HOST || decoder->capture.page_bytes != ABSENT)
        return true;
    int64_t bytes = decoder->options->page_bytes;
    if (!bytes && text_is(text_of(metadata_string(source->side->info, "hwtype")), "x86_64"))
        bytes = USUAL_PAGE_BYTES;
    if (!bytes)
        bytes = page_bytes_in_samples(decoder, source->side);
    if (!bytes)
        decoder_note(
            decoder, "assumed_page_size", IN_FILE(source_path(source)),
            "the host's page size is not known, so 4 KiB is assumed; if 'getconf PAGESIZE' prints "
            "another size on that host, give it to prof-decode --page-size");
    decoder->capture.page_bytes = bytes ? bytes : USUAL_PAGE_BYTES;
    return true;
}
