/* The check that like ports agree on which traffic is lossless. */
#include "checks/like_ports.h"
#include "node_description.h"
#include "rows/ethernet.h"

/* Settings with PFC on sort first, so that they are the ones to follow where no others are more. */
static int compare_settings(const void *a, const void *b)
{
	const struct ethernet_row *left = *(const void *const *)a, *right = *(const void *const *)b;
	int difference = compare_numbers(right->pfc_mask.value, left->pfc_mask.value);

	if (!difference)
		difference = strcmp(right->dscp_map, left->dscp_map);
	return difference;
}

/* Of interfaces that are sorted by their settings, those that have the commonest. */
static struct view commonest(struct view sorted)
{
	struct view longest = { 0 };
	size_t start = 0;

	for (size_t end = 1; end <= sorted.count; end++) {
		if (end < sorted.count && !compare_settings(&sorted.rows[start], &sorted.rows[end]))
			continue;
		if (end - start > longest.count)
			longest = (struct view){ sorted.rows + start, end - start };
		start = end;
	}
	return longest;
}

/* "PFC on priority 3", "PFC on priorities 3, 4" or "PFC off". */
static struct words pfc_in_words(const struct ethernet_row *row)
{
	uint8_t mask = (uint8_t)row->pfc_mask.value;
	const char *separator = __builtin_popcount(mask) == 1 ? "on priority " : "on priorities ";
	struct buffer text = { 0 };
	struct words words;

	for (unsigned int priority = 0; priority < N_PRIORITIES; priority++) {
		if (!(mask & 1U << priority))
			continue;
		buffer_printf(&text, "%s%u", separator, priority);
		separator = ", ";
	}
	TEXT_FORMAT(words.text, "PFC %s", mask ? buffer_string(&text) : "off");
	buffer_free(&text);
	return words;
}

/* The priority's digit, or UNMAPPED_DSCP. */
static char priority_of(const struct ethernet_row *row, size_t dscp)
{
	if (dscp >= strlen(row->dscp_map))
		return UNMAPPED_DSCP;
	return row->dscp_map[dscp];
}

static bool is_lossless(const struct ethernet_row *row, size_t dscp)
{
	int priority = priority_of(row, dscp) - '0';

	return priority >= 0 && priority < N_PRIORITIES && (row->pfc_mask.value >> priority & 1);
}

/* The DSCP that best shows how two maps differ: one that should be lossless, if there is any. */
static size_t telling_dscp(const struct ethernet_row *odd, const struct ethernet_row *usual)
{
	size_t telling = N_DSCPS;

	for (size_t dscp = 0; dscp < N_DSCPS; dscp++) {
		if (priority_of(odd, dscp) == priority_of(usual, dscp))
			continue;
		if (is_lossless(usual, dscp))
			return dscp;
		if (telling == N_DSCPS)
			telling = dscp;
	}
	return telling;
}

static struct words dscp_in_words(const struct ethernet_row *row, size_t dscp)
{
	struct words words;

	if (priority_of(row, dscp) == UNMAPPED_DSCP)
		TEXT_FORMAT(words.text, "no priority for DSCP %zu", dscp);
	else
		TEXT_FORMAT(words.text, "DSCP %zu on priority %c", dscp, priority_of(row, dscp));
	return words;
}

static void report_difference(struct inspection *inspection, const struct ethernet_row *odd,
			      struct view agreeing)
{
	const struct ethernet_row *usual = agreeing.rows[0];
	struct finding_row *finding =
		finding_add(inspection, SEVERITY_WARNING, odd->device, odd->port);
	struct words own = pfc_in_words(odd), others = pfc_in_words(usual), who;
	size_t dscp = telling_dscp(odd, usual);

	TEXT_COPY(finding->subject, odd->member);
	finding_cite(finding, "%s has %s, and %s has %s", odd->netdev, own.text, usual->netdev,
		     others.text);
	if (dscp < N_DSCPS)
		finding_cite(finding, "%s has %s, and %s has %s", odd->netdev,
			     dscp_in_words(odd, dscp).text, usual->netdev,
			     dscp_in_words(usual, dscp).text);
	if (dscp < N_DSCPS && odd->pfc_mask.value == usual->pfc_mask.value) {
		own = dscp_in_words(odd, dscp);
		others = dscp_in_words(usual, dscp);
	}
	if (agreeing.count == 1)
		TEXT_FORMAT(who.text, "%s has", usual->netdev);
	else
		TEXT_FORMAT(who.text, "%zu like ports have", agreeing.count);
	SUMMARY(finding, "%s port %d (%s) has %s, and %s %s.", odd->device, odd->port, odd->netdev,
		own.text, who.text, others.text);
	ADVICE(finding,
	       "Compare `dcb pfc show dev %s` and `dcb app show dev %s` with those of %s, and with "
	       "the switch. A driver's reload loses them unless something sets them again. If the "
	       "port is on another network, say so with `--subnet`.",
	       SHELL_WORD_OR(odd->netdev, "INTERFACE"), SHELL_WORD_OR(odd->netdev, "INTERFACE"),
	       SHELL_WORD_OR(usual->netdev, "another interface"));
}

/* Each member of a bond counts by itself, so that members which differ are found too. */
static void judge_group(struct inspection *inspection, struct view ports, void *data)
{
	struct buffer known = { 0 };
	struct view interfaces, agreeing;

	(void)data;
	FOR_EACH_ROW(port_row, port, ports) {
		FOR_EACH_ROW(ethernet_row, row,
			     rows_of_port(inspection, &ethernet_table, port->device, port->port)) {
			if (port_row_is_active(port) && reading_known(row->pfc_mask))
				buffer_add(&known, &row, sizeof(const void *));
		}
	}
	interfaces = (struct view){ BUFFER_ITEMS(&known, const void *),
				    BUFFER_COUNT(&known, const void *) };
	sort(known.data, interfaces.count, sizeof(const void *), compare_settings);
	agreeing = commonest(interfaces);
	for (size_t i = 0; agreeing.count && i < interfaces.count; i++) {
		if (compare_settings(&interfaces.rows[i], &agreeing.rows[0]))
			report_difference(inspection, interfaces.rows[i], agreeing);
	}
	buffer_free(&known);
}

static void check_pfc_differs(struct inspection *inspection)
{
	struct view interfaces = rows_in(inspection, &ethernet_table);

	FOR_EACH_ROW(ethernet_row, row, interfaces) {
		if (!reading_known(row->pfc_mask))
			check_skip(inspection, "some drivers do not give their PFC settings");
	}
	if (interfaces.count > 1)
		for_each_like_group(inspection, judge_group, NULL);
}

const struct check pfc_differs_check = {
	.name = "pfc_differs",
	.run = check_pfc_differs,
	.needs = { &ethernet_table, &port_table, &device_table },
	.symptom = "one rail loses packets under load: less bandwidth, or \"retry exceeded\" "
		   "(completion status 12)",
};
