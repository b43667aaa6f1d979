#include "format/msprof/query/verdicts.h"

#include <inttypes.h>

const char *advice_sentences(const struct advice *advice)
{
    return text_format("%s%s%s", text_or(advice->text, ""), advice->remedy ? " " : "",
                       text_or(advice->remedy, ""))
        ->bytes;
}

static void add_sentences(struct buffer *out, const char *sentences)
{
    if (out->size < TEXT_MAX / 2)
        buffer_format(out, "%s%s", out->size ? " " : "", sentences);
}

/* Frees the buffer. */
static const char *sentences_or(struct buffer *out, const char *otherwise)
{
    const char *const result = out->size ? text_of_buffer(out)->bytes : otherwise;
    buffer_free(out);
    return result;
}

static bool is_slow_link(const struct advice *advice, int64_t src, const struct peer *peer)
{
    return text_is(advice->rule, "slow_link") &&
           text_is(advice->link, link_type_names[peer->link]) && advice->src == src &&
           or_else(advice->dst, peer->rank) == peer->rank;
}

const struct advice *slow_link_advice(const struct query_run *run, int64_t src,
                                      const struct peer *peer)
{
    for (size_t i = 0; i < run->advice_count; i++) {
        if (is_slow_link(&run->advice[i], src, peer))
            return &run->advice[i];
    }
    return NULL;
}

/* The findings about all links of one type. */
static void add_link_type(struct buffer *out, const struct query_run *run, enum link_type link)
{
    for (const struct advice *one = run->advice; one < run->advice + run->advice_count; one++) {
        if (one->stake_ns != ABSENT && one->src == ABSENT &&
            text_is(one->link, link_type_names[link]))
            add_sentences(out, advice_sentences(one));
    }
}

const char *link_type_verdict(const struct query_run *run, enum link_type link)
{
    struct buffer out = {0};
    add_link_type(&out, run, link);
    return sentences_or(&out, "No rule found a problem that all these links share.");
}

const char *op_rank_verdict(const struct query_run *run, const struct op_rank *op_rank)
{
    struct buffer out = {0};
    for (size_t i = 0; i < op_rank->peer_count; i++) {
        const struct advice *const slow = slow_link_advice(run, op_rank->rank, &op_rank->peers[i]);
        if (slow)
            add_sentences(&out, advice_sentences(slow));
    }
    for (enum link_type link = 0; link < LINK_TYPES; link++) {
        if (op_rank->links[link].bytes > 0)
            add_link_type(&out, run, link);
    }
    return sentences_or(&out, "No rule found a problem with these links.");
}

const char *ranks_verdict(const struct query_run *run)
{
    struct buffer out = {0};
    const struct advice *const end = run->advice + run->advice_count;
    for (const struct advice *one = run->advice; one < end; one++) {
        if (text_is(one->rule, "late_once") ||
            (text_is(one->rule, "slow_rank") && text_is(one->cause, "not_captured")))
            add_sentences(&out, advice_sentences(one));
        else if (text_is(one->rule, "slow_rank"))
            add_sentences(
                &out, text_format("Rank %" PRId64 " is slow. %s", one->rank, advice_sentences(one))
                          ->bytes);
    }
    if (!out.size)
        add_sentences(&out, "No slow rank was found.");
    for (const struct advice *one = run->advice; one < end; one++) {
        if (text_is(one->rule, "abnormal_links") || text_is(one->rule, "input_missing_rank"))
            add_sentences(&out, advice_sentences(one));
    }
    return sentences_or(&out, "");
}
