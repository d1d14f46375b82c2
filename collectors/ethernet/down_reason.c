#include "ethernet/down_reason.h"

#include "text.h"

#define MOST_SUBSTATES 6

/* In the order of linux/ethtool.h, where states count from 0 and their substates from 1. */
static const struct {
	const char *name;
	const char *details[MOST_SUBSTATES];
} reasons[] = {
	{ "autoneg",
	  { "no partner detected", "no acknowledgement received", "next page exchange failed",
	    "no partner detected during force mode", "FEC mismatch during override",
	    "the two ends have no speed in common" } },
	{ "link_training_failure",
	  { "KR frame lock not acquired", "KR link inhibit timeout",
	    "KR link partner did not set receiver ready", "remote fault" } },
	{ "logical_mismatch",
	  { "PCS did not acquire block lock", "PCS did not acquire alignment marker lock",
	    "PCS did not get align status", "FC FEC is not locked", "RS FEC is not locked" } },
	{ "bad_signal_integrity",
	  { "large number of physical errors", "unsupported rate", "SerDes reference clock lost",
	    "SerDes lost the signal" } },
	{ "no_cable" },
	{ "cable_issue", { "unsupported cable", "cable test failure" } },
	{ "eeprom_issue" },
	{ "calibration_failure" },
	{ "power_budget_exceeded" },
	{ "overheat" },
	{ "module", { "CMIS module is not ready" } },
};

void down_reason_describe(struct ethernet_row *row, unsigned int state, unsigned int substate)
{
	const char *detail = NULL;

	row->down_reason_info = reading_of(1);
	if (state >= ARRAY_SIZE(reasons)) {
		TEXT_FORMAT(row->down_reason, "state_%u", state);
	} else {
		TEXT_COPY(row->down_reason, reasons[state].name);
		if (substate >= 1 && substate <= MOST_SUBSTATES)
			detail = reasons[state].details[substate - 1];
	}
	if (detail)
		TEXT_COPY(row->down_detail, detail);
	else if (substate)
		TEXT_FORMAT(row->down_detail, "substate %u", substate);
}
