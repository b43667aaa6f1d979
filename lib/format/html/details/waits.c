/* Who waits for whom: a grid of ranks, the ranks that are waited for, and the longest waits. */
#include "base/memory.h"
#include "format/html/details/details.h"

static const double margin = 44, grid_size = 384;

static void put_cell(struct buffer *out, const struct wait_summary *waits,
                     const struct rank_wait *pair, double size)
{
    const int64_t row = pair->rank / waits->ranks_per_cell;
    const int64_t column = pair->peer / waits->ranks_per_cell;
    html_fill(out,
              "<rect class='s1' x='{f}' y='{f}' width='{f}' height='{f}' opacity='{f}%'>"
              "<title>Rank {i} waits for rank {i}: {t} exposed</title></rect>\n",
              margin + size * (double)column, margin + size * (double)row, size - 1, size - 1,
              8 + 92 * fraction(pair->exposed_ns, waits->longest_ns), pair->rank, pair->peer,
              pair->exposed_ns);
}

static void put_grid(struct buffer *out, const struct wait_summary *waits)
{
    const int64_t side = waits->last_rank / waits->ranks_per_cell + 1;
    const double size = grid_size / (double)side, middle = margin + grid_size / 2;
    html_fill(out, "<div><h3>Exposed wait</h3><p class='soft'>The strongest colour is {t}.",
              waits->longest_ns);
    if (waits->ranks_per_cell > 1)
        html_fill(out, " A cell has {n} by {n} ranks, and shows their longest wait.",
                  waits->ranks_per_cell, waits->ranks_per_cell);
    html_fill(
        out,
        "</p><svg role='img' aria-label='Waits between ranks' viewBox='0 0 440 440' "
        "style='max-width:440px'><rect class='grid' x='{f}' y='{f}' width='{f}' height='{f}'/>"
        "<text x='{f}' y='14' text-anchor='middle'>the rank that is waited for</text>"
        "<text transform='rotate(-90)' x='-{f}' y='10' text-anchor='middle'>the rank that "
        "waits</text>\n",
        margin, margin, grid_size, grid_size, middle, middle);
    for (int64_t i = 0; i<side; i += side> 12 ? 4 : 1) {
        const double at = margin + size * ((double)i + 0.5);
        html_fill(out,
                  "<text x='{f}' y='{f}' text-anchor='middle'>{i}</text>"
                  "<text x='{f}' y='{f}' text-anchor='end'>{i}</text>",
                  at, margin - 6, i * waits->ranks_per_cell, margin - 6, at + 4,
                  i * waits->ranks_per_cell);
    }
    for (int64_t i = 0; i < side * side; i++) {
        if (waits->cells[i / side][i % side].waiters)
            put_cell(out, waits, &waits->cells[i / side][i % side], size);
    }
    html(out, "</svg></div>");
}

static void put_table(struct buffer *out, const struct rank_wait *rows, int64_t count,
                      bool is_of_pairs)
{
    html_fill(out, "<h3>{s} <span class='soft'>· {n} of {n}</span></h3>",
              is_of_pairs ? "The longest waits" : "Ranks that others wait for",
              MIN(count, REPORT_WAITS), count);
    table_begin(out, is_of_pairs ? "#Rank|#Waits for|#Exposed|#All|#In send, receive"
                                 : "#Waiting ranks|#Wait for|#Exposed|#All|#In send, receive");
    for (const struct rank_wait *row = rows; row < rows + MIN(count, REPORT_WAITS); row++) {
        html(out, "<tr>");
        html_cell_id(out, is_of_pairs ? row->rank : row->waiters);
        if (row->peer != ABSENT)
            html_fill(out, "<td class='n' data-v='{i}'>rank {i}", row->peer, row->peer);
        else
            html_fill(out, "<td class='text'>member {i} of {x}", row->dst, row->group);
        html_cell_time(out, row->exposed_ns);
        html_cell_time(out, row->blocking_ns);
        html_cell_time(out, row->send_receive_ns);
        html(out, "\n");
    }
    table_end(out);
}

static void put_waits(struct buffer *out, const struct report_details *details)
{
    const struct wait_summary *const waits = &details->waits;
    html(out, "<p class='soft'>In the whole run. A wait is exposed while no compute op runs. The "
              "rank that is waited for may itself wait for another.</p><div class='pair'>");
    if (waits->placed_pairs > 1)
        put_grid(out, waits);
    html(out, "<div>");
    put_table(out, waits->pairs, waits->pair_count, true);
    html(out, "</div></div>");
    if (waits->peer_count < waits->pair_count)
        put_table(out, waits->peers, waits->peer_count, false);
}

static bool has_waits(const struct report_details *details)
{
    return details->waits.pair_count > 0;
}

const struct detail_section wait_section = {"waits",
                                            "Who waits for whom",
                                            DETAILS_LAST,
                                            .is_of_one_run = true,
                                            .has_data = has_waits,
                                            .put = put_waits};
