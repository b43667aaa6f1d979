/* The profiled process's memory and disk traffic on the host, and the host's network traffic. */
#include "base/memory.h"
#include "decode/samples/lines.h"
#include "decode/samples/page_size.h"

enum { CARDS_MAX = 256, BYTES_PER_MEGABIT = 125000 };

/* Memory: the time, then /proc/PID/statm. */

struct memory_state {
    bool has_begun;
    int64_t time_ns;
};

static enum line_outcome take_memory(struct source *source, const struct line *line)
{
    struct memory_state *const last = source->state;
    const int64_t time_ns = monotonic_time(source, line->words[0]), pages = line_int(line, 2);
    const int64_t total_kib = metadata_int(source->side->info, "memoryTotal");
    if (time_ns == ABSENT || pages == ABSENT)
        return LINE_BROKEN;
    struct host_memory memory = host_memory_blank;
    memory.start_ns = last->time_ns;
    memory.interval_ns = time_ns - last->time_ns;
    const double bytes = (double)pages * (double)source->decoder->capture.page_bytes;
    memory.resident_bytes = round_to_int(bytes);
    if (total_kib > 0) {
        memory.total_bytes = round_to_int((double)total_kib * 1024);
        memory.usage_pct = 100.0 * bytes / 1024 / (double)total_kib;
    }
    if (last->has_begun)
        source_put(source, &memory.head);
    *last = (struct memory_state){true, time_ns};
    return LINE_READ;
}

const struct family host_mem_family = {
    .name = "host_mem",
    .files = "host_mem.data",
    .sides = ON_HOST,
    .stands_alone = true,
    .state_size = sizeof(struct memory_state),
    .start = find_page_size,
    LINES(take_memory),
};

/* Disk: `start_time NS`, then iotop's lines, whose own clock counts only seconds. */

struct disk_state {
    int64_t time_ns, interval_ns;
};

static bool start_disk(struct source *source)
{
    enum { USUAL_HZ = 50 };
    int64_t hz = metadata_int(source->side->settings, "host_disk_freq");
    if (hz <= 0) {
        hz = USUAL_HZ;
        decoder_note(source->decoder, "assumed_rate", IN_FILE(source_path(source)),
                     "sample.json has no host_disk_freq; assuming %d samples a second", USUAL_HZ);
    }
    *(struct disk_state *)source->state = (struct disk_state){0, NS_PER_S / hz};
    return true;
}

/* A number and its unit, such as 1.5 M/s. */
static double disk_rate(const struct line *line, size_t index)
{
    static const char units[] = "BKMGT";
    const int64_t thousandths = line_scaled(line, index, 3);
    const char *const unit = strchr(units, line->words[index + 1][0]);
    if (thousandths == ABSENT || !unit)
        return ABSENT_REAL;
    return ldexp((double)thousandths / 1000, 10 * (int)(unit - units));
}

static enum line_outcome take_disk(struct source *source, const struct line *line)
{
    enum { PID = 1, READ = 4, WRITTEN = 6, IO = 10 };
    struct disk_state *const state = source->state;
    if (line_after(line, "start_time ")) {
        const int64_t time_ns = monotonic_time(source, line->words[1]);
        state->time_ns = or_else(time_ns, state->time_ns);
        return time_ns == ABSENT ? LINE_BROKEN : LINE_READ;
    }
    if (line_int(line, PID) == ABSENT) /* headings, and the totals of the whole host */
        return LINE_FOREIGN;
    if (line->count <= WRITTEN + 1)
        return LINE_BROKEN;
    struct host_disk disk = host_disk_blank;
    disk.start_ns = state->time_ns;
    disk.interval_ns = state->interval_ns;
    disk.read_bytes_per_s = disk_rate(line, READ);
    disk.write_bytes_per_s = disk_rate(line, WRITTEN);
    /* Without the kernel's delay accounting, iotop says "?unavailable?". */
    if (line_int(line, IO) != ABSENT && !strstr(line->text, "unavailable"))
        disk.usage_pct = (double)line_scaled(line, IO, 3) / 1000;
    source_put(source, &disk.head);
    state->time_ns = clamp_time((__int128_t)state->time_ns + state->interval_ns);
    return LINE_READ;
}

const struct family host_disk_family = {
    .name = "host_disk",
    .files = "host_disk.data",
    .sides = ON_HOST,
    .stands_alone = true,
    .state_size = sizeof(struct disk_state),
    LINES(take_disk),
    .start = start_disk,
};

/* Network: `time NS`, then /proc/net/dev. Only the cards whose speed info.json gives count. */

struct card {
    const char *name;
    double bytes_per_s;
    int64_t bytes, last_bytes; /* received and sent, or ABSENT */
};

struct network_state {
    struct card cards[CARDS_MAX];
    size_t card_count;
    int64_t time_ns, last_time_ns;
};

static bool start_network(struct source *source)
{
    struct network_state *const state = source->state;
    yajl_val cards = metadata_member(source->side->info, "netCard");
    for (size_t i = 0; YAJL_IS_ARRAY(cards) && i < MIN(cards->u.array.len, CARDS_MAX); i++) {
        const char *const name = metadata_string(cards->u.array.values[i], "netCardName");
        const int64_t mbps = metadata_int(cards->u.array.values[i], "speed");
        if (name && mbps > 0)
            state->cards[state->card_count++] =
                (struct card){name, (double)mbps * BYTES_PER_MEGABIT, ABSENT, ABSENT};
    }
    state->time_ns = state->last_time_ns = ABSENT;
    if (!state->card_count)
        decoder_note(source->decoder, "unknown_cards", IN_FILE(source_path(source)),
                     "was not read, because info.json does not give the speed of any network card");
    return state->card_count > 0;
}

static void put_network(struct source *source)
{
    struct network_state *const state = source->state;
    const bool has_interval = state->last_time_ns != ABSENT && state->time_ns > state->last_time_ns;
    const int64_t interval_ns = has_interval ? state->time_ns - state->last_time_ns : ABSENT;
    double total = 0, capacity = 0, shares = 0, counted = 0;
    for (struct card *card = state->cards; card < state->cards + state->card_count; card++) {
        capacity += card->bytes_per_s;
        if (card->last_bytes != ABSENT && card->bytes >= card->last_bytes) {
            const double rate = per_second((double)(card->bytes - card->last_bytes), interval_ns);
            total += rate;
            shares += rate / card->bytes_per_s;
            counted++;
        }
        card->last_bytes = card->bytes;
        card->bytes = ABSENT;
    }
    if (has_interval && counted > 0) {
        struct host_network network = host_network_blank;
        network.start_ns = state->last_time_ns;
        network.interval_ns = interval_ns;
        network.bytes_per_s = total;
        network.capacity_bytes_per_s = capacity;
        network.usage_pct = 100 * shares / counted;
        source_put(source, &network.head);
    }
    state->last_time_ns = state->time_ns;
}

static enum line_outcome take_network(struct source *source, const struct line *line)
{
    enum { RECEIVED = 1, SENT = 9 };
    struct network_state *const state = source->state;
    if (line_after(line, "time ")) {
        put_network(source);
        state->time_ns = monotonic_time(source, line->words[1]);
        return state->time_ns == ABSENT ? LINE_BROKEN : LINE_READ;
    }
    if (strchr(line->text, '|')) /* a heading */
        return LINE_READ;
    const int64_t received = line_int(line, RECEIVED), sent = line_int(line, SENT);
    if (received == ABSENT || sent == ABSENT)
        return LINE_BROKEN;
    for (struct card *card = state->cards; card < state->cards + state->card_count; card++) {
        const char *const rest = line_after(line, card->name);
        if (rest && *rest == ':')
            card->bytes = add_clamped(received, sent);
    }
    return LINE_READ;
}

const struct family host_network_family = {
    .name = "host_network",
    .files = "host_network.data",
    .sides = ON_HOST,
    .stands_alone = true,
    .state_size = sizeof(struct network_state),
    LINES(take_network),
    .start = start_network,
    .finish = put_network,
};
