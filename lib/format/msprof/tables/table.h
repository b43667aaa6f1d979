/* One of msprof's CSV tables. Each is described under tables/ and listed in tables.def. */
#ifndef FORMAT_MSPROF_TABLES_TABLE_H
#define FORMAT_MSPROF_TABLES_TABLE_H

#include "format/msprof/vendor.h"
#include "format/table/table_writer.h"

enum { TABLE_KINDS_MAX = 4 };

/* A table being written, for one capture. */
struct table_run {
    const struct table *table;
    const struct capture_context *context;
    struct table_writer *table_writer;
    void *state;       /* `state_size` zeroed bytes */
    bool by_iteration; /* with the columns that msprof adds when it exports some iterations */
    bool is_off;       /* for this capture: it is only closed */
};

struct table {
    const char *name;
    enum kind_id kinds[TABLE_KINDS_MAX]; /* those that it reads */
    const char *needs;                   /* the stage that makes them, if not prof-decode */
    bool only_by_name;                   /* msprof does not write it, so it is not one of "all" */
    bool needs_order;
    bool interleaves; /* it needs order, and gets its kinds as one sequence in time */
    bool is_torch;    /* PyTorch's table; in "all" only for PyTorch captures */
    size_t state_size;

    const char *headings; /* separated by commas; null if the table gives them itself */
    void (*open)(struct table_run *run); /* optional; its cells are further headings */
    void (*record)(struct table_run *run, const struct record *record);
    void (*close)(struct table_run *run); /* optional */
};

#define TABLE(name) extern const struct table name##_table;
#include "format/msprof/tables/tables.def"
#undef TABLE

/* The cell formats of msprof. All write N/A for an absent value. */
#define NOT_AVAILABLE "N/A"

void cell_wall_time(struct table_run *run, int64_t ns); /* microseconds since 1970, and a tab */
void cell_us(struct table_run *run, int64_t ns);        /* three decimals */
void cell_short_us(struct table_run *run, int64_t ns);  /* the same without trailing zeros */
void cell_short(struct table_run *run, double value, int decimals);

static inline void cell_text(struct table_run *run, const struct text *text)
{
    table_writer_text(run->table_writer, text, NOT_AVAILABLE);
}

static inline void cell_int(struct table_run *run, int64_t value)
{
    table_writer_int(run->table_writer, value, NOT_AVAILABLE);
}

#endif
