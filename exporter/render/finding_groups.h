/* Findings that say the same of different ports, so that people can be told once. */
#ifndef RENDER_FINDING_GROUPS_H
#define RENDER_FINDING_GROUPS_H

#include "checks/finding.h"

struct finding_groups {
	struct buffer views; /* struct view: each group, in the order of their first findings */
	const void **rows;
};

/* `findings` are worst first. */
void finding_groups_init(struct finding_groups *groups, const struct snapshot *snapshot,
			 struct view findings);
void finding_groups_release(struct finding_groups *groups);

/* Whether two texts differ in more than the names of their findings' ports and interfaces. */
bool says_something_else(const struct snapshot *snapshot, const struct finding_row *a,
			 const char *text_a, const struct finding_row *b, const char *text_b);

/* Appends "mlx5_1/1" or "mlx5_1". */
void name_place(struct buffer *out, const struct finding_row *finding);

#endif
