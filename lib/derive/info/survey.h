/* Reads captures to the end. Reports what each contains, and whether it is complete. */
#ifndef DERIVE_INFO_SURVEY_H
#define DERIVE_INFO_SURVEY_H

#include "model/overview.h"
#include "stream/stage.h"

/* This is called for each capture, and once more if the set of captures has flaws. */
typedef void survey_report(void *context, const struct overview *overview);

/*
 * A flaw that means damage sets the exit status to 3. Normally it returns null. If the only capture
 * could not be decoded, it returns the reason, and the caller calls fail() after printing its
 * report.
 */
const struct text *survey_run(struct words paths, survey_report *report, void *context);

#endif
