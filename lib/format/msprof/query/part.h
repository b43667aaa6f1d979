/* What a document of query.h is made with. */
#ifndef FORMAT_MSPROF_QUERY_PART_H
#define FORMAT_MSPROF_QUERY_PART_H

#include "base/io/output.h"
#include "format/msprof/query/query.h"
#include "stream/capture_context.h"

enum { QUERY_KINDS_MAX = 6 };

struct query_run {
    const struct query *query;
    struct query_request request;
    const struct capture_context *context; /* of the record at hand */
    void *state;                           /* `state_size` zeroed bytes, for all captures */
    struct output output;
    struct advice *advice; /* worst first, without the findings of single devices */
    size_t advice_count;
};

struct query {
    const char *name;
    enum kind_id kinds[QUERY_KINDS_MAX]; /* those that it reads */
    const char *lacks;                   /* why there may be nothing to show */
    bool needs_advice;                   /* `finish` reads run->advice */
    size_t state_size;
    void (*record)(struct query_run *run, const struct record *record);
    /* Ends the document and frees what the state holds. Returns whether it shows anything. */
    bool (*finish)(struct query_run *run);
};

extern const struct query step_trace_query, fops_query, data_preparation_query;
extern const struct query parallel_suggestion_query, parallel_analysis_query;
extern const struct query communication_query, matrix_query;
extern const struct query communication_cpa_query, matrix_cpa_query;
extern const struct query sys_cpu_query, pid_cpu_query, sys_mem_query, pid_mem_query;

/* The id of a device of the capture at hand. */
int64_t query_id(const struct query_run *run, int64_t device);

bool query_wants_device(const struct query_run *run, int64_t device);
bool query_wants_iteration(const struct query_run *run, int64_t model, int64_t iteration);

/* Whether there is advice of this rule with this name. */
bool query_has_advice(const struct query_run *run, const char *rule, const char *name);

/* The value of a field that the record's kind does not declare; NaN if it has none. */
double query_extra(const struct record *record, const struct text *field);

/* A key, or with null the place of an array's element; after a comma if one is due. */
struct buffer *query_key(struct query_run *run, const char *key);

/* These do that and add a value. An absent one is "N/A". */
void query_open(struct query_run *run, const char *key, char bracket);
void query_int(struct query_run *run, const char *key, int64_t value);
void query_real(struct query_run *run, const char *key, double value, int decimals);
void query_string(struct query_run *run, const char *key, const char *string);

static inline void query_close(struct query_run *run, const char *brackets)
{
    buffer_add_string(&run->output.buffer, brackets);
}

/* NaN if it is absent. */
static inline double in_us(int64_t ns)
{
    return ns == ABSENT ? ABSENT_REAL : (double)ns / 1e3;
}

/* 0 if there is no whole. */
static inline double share_or_zero(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

#endif
