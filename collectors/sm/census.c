#include "sm/census.h"

bool census_has(const struct buffer *census, uint64_t guid)
{
	size_t count;
	const struct manager *managers = census_managers(census, &count);

	for (size_t i = 0; i < count; i++) {
		if (reading_is(managers[i].guid, guid))
			return true;
	}
	return false;
}

const struct manager *census_master_at(const struct buffer *census, uint16_t lid)
{
	size_t count;
	const struct manager *managers = census_managers(census, &count);

	for (size_t i = 0; i < count; i++) {
		/* A port has 2^LMC LIDs, which differ only in their lowest LMC bits. */
		if (manager_rules(&managers[i]) &&
		    lid >> managers[i].lmc == managers[i].lid >> managers[i].lmc)
			return &managers[i];
	}
	return NULL;
}

/* A port that no manager ever configured has no SM LID, and does not count as an orphan. */
void census_count_port(struct buffer *census, uint16_t sm_lid)
{
	struct census *totals = BUFFER_ITEMS(census, struct census);

	if (lid_is_assigned(sm_lid) && !census_master_at(census, sm_lid)) {
		totals->orphaned_ports++;
		totals->orphaned_lid = sm_lid;
	}
}
