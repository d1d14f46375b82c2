/* doctor's two outputs. `findings` are worst first. */
#ifndef RENDER_DIAGNOSIS_H
#define RENDER_DIAGNOSIS_H

#include "checks/verdict.h"

void diagnosis_as_text(struct buffer *out, const struct snapshot *snapshot, struct view findings,
		       bool colour);
void diagnosis_as_json(struct buffer *out, const struct snapshot *snapshot, struct view findings);

#endif
