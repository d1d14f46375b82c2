#include "checks/owners.h"

#include <inttypes.h>

#include "text.h"

void describe_owner(char text[OWNER_TEXT_SIZE], const struct thread_owner *owner)
{
	const char *kind = "unit";

	if (text_equal(owner->kind, "slurm"))
		kind = "Slurm job";
	else if (text_equal(owner->kind, "pod"))
		kind = "pod";

	if (!reading_known(owner->process))
		text_copy(text, OWNER_TEXT_SIZE,
			  "a thread that has ended, or cannot be seen from here");
	else if (!owner->workload[0])
		text_format(text, OWNER_TEXT_SIZE, "%s (pid %" PRIu64 ")", owner->command,
			    owner->process.value);
	else
		text_format(text, OWNER_TEXT_SIZE, "%s (pid %" PRIu64 ", %s %s)", owner->command,
			    owner->process.value, kind, owner->workload);
}
