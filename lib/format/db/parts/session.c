/* What was profiled, where and when. */
#include "format/db/parts/db_part.h"

static const struct db_table session_time = {"SESSION_TIME_INFO",
                                             "startTimeNs INTEGER, endTimeNs INTEGER"};
static const struct db_table host_info = {"HOST_INFO", "hostUid TEXT, hostName TEXT"};
static const struct db_table npu_info = {"NPU_INFO", "id INTEGER, name TEXT"};
static const struct db_table rank_map = {"RANK_DEVICE_MAP", "rankId INTEGER, deviceId INTEGER"};

struct state {
    const struct text *host_uid;
};

static void on_folder(struct db_run *run, const struct record *record)
{
    struct state *const state = run->state;
    if (as_folder_info(record)->host_uid)
        state->host_uid = as_folder_info(record)->host_uid;
}

static const struct text *chip_name(const struct text *product)
{
    if (!product)
        return TEXT("UNKNOWN");
    if (text_starts_with(product, "Ascend"))
        return product;
    return text_format("Ascend%s%s", product->bytes, text_is(product, "910") ? "A" : "");
}

static void close_part(struct db_run *run)
{
    const struct state *const state = run->state;
    const struct capture_context *const context = run->context;
    const struct capture *const capture = context->capture;
    DB_INSERT(run->db, &session_time, db_time(run, 0), db_time(run, capture->end_ns));
    DB_INSERT(run->db, &host_info, text_value(state->host_uid ? state->host_uid : TEXT("0")),
              text_value(capture->host ? capture->host : TEXT("")));
    for (size_t i = 0; i < MAX(context->device_count, 1); i++) {
        const struct value device =
            int_value(context->device_count ? context->devices[i]->device : -1);
        DB_INSERT(run->db, &npu_info, device, text_value(chip_name(capture->product)));
        DB_INSERT(run->db, &rank_map, int_value(or_else(capture->rank, -1)), device);
    }
}

const struct db_part session_db_part = {
    .kinds = {KIND_FOLDER_INFO},
    .state_size = sizeof(struct state),
    .record = on_folder,
    .close = close_part,
};
