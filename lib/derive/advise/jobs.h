/* Sorts members into jobs, and says what is wrong with those. Zeroed is empty and ready. */
#ifndef DERIVE_ADVISE_JOBS_H
#define DERIVE_ADVISE_JOBS_H

#include "derive/advise/member.h"

struct jobs {
    struct member **members;
    size_t member_count;
    struct job **items;
    size_t count;
    bool lacks_ranks; /* a job has several ranks, and not all */
};

struct member *jobs_add_member(struct jobs *jobs, const struct scene *scene, int64_t device);

/* Once all members have come. */
void jobs_form(struct jobs *jobs, struct findings *findings);
void jobs_free(struct jobs *jobs);

/* A flaw of the input: both a finding and a message on stderr. */
void tell_input(struct findings *findings, const char *rule, int64_t count,
                const struct text *text);

#endif
