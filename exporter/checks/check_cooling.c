/* Checks of the temperatures and fans of adapters and switches, by their own limits. */
#include <inttypes.h>

#include "checks/cooling.h"
#include "checks/fabric_findings.h"
#include "checks/ports.h"
#include "fabric/physical_rows.h"
#include "rows/adapter.h"

/* The first hot sensor makes the summary, and any other is evidence. */
static void tell_heat(struct finding_row *finding, const char *who, const char *sensor,
		      struct reading temperature, struct reading limit)
{
	if (!finding->summary[0])
		SUMMARY(finding, "%s is too hot: its sensor %s reads %s, and its own limit is %s.",
			who, sensor, millidegrees_in_words(temperature).text,
			millidegrees_in_words(limit).text);
	finding_cite(finding, "sensor %s is at %s, with a limit of %s", sensor,
		     millidegrees_in_words(temperature).text, millidegrees_in_words(limit).text);
}

/* mlx5 has a sensor for each cage, whose heat module_alarm tells if that collector runs. */
static bool is_told_by_module(const struct inspection *inspection,
			      const struct temperature_row *sensor)
{
	if (!text_starts(sensor->sensor, "Module"))
		return false;
	FOR_EACH_ROW(module_row, row,
		     snapshot_select(inspection->snapshot, &module_table, sensor->device)) {
		if (module_is_too_hot(&row->module))
			return true;
	}
	return false;
}

static bool are_on_one_card(const struct device_row *a, const struct device_row *b)
{
	return a->pci_address[0] && strncmp(a->pci_address, b->pci_address,
					    card_address_length(a->pci_address) + 1) == 0;
}

/* Whether the device before it is another function of the same card, with the same hot sensor. */
static bool repeats_card_sensor(const struct inspection *inspection,
				const struct device_row *previous, const struct device_row *device,
				const struct temperature_row *sensor)
{
	if (!previous || !are_on_one_card(previous, device))
		return false;
	FOR_EACH_ROW(temperature_row, row,
		     rows_with(inspection, &temperature_table, previous->device)) {
		if (text_equal(row->sensor, sensor->sensor))
			return sensor_is_too_hot(row->temperature, row->limit);
	}
	return false;
}

static void judge_adapter_heat(struct inspection *inspection, const struct device_row *previous,
			       const struct device_row *device)
{
	struct finding_row *finding = NULL;

	FOR_EACH_ROW(temperature_row, row,
		     rows_with(inspection, &temperature_table, device->device)) {
		if (!sensor_is_too_hot(row->temperature, row->limit) ||
		    is_told_by_module(inspection, row) ||
		    repeats_card_sensor(inspection, previous, device, row))
			continue;
		if (!finding)
			finding =
				finding_add(inspection, SEVERITY_WARNING, device->device, NO_PORT);
		tell_heat(finding, device->device, row->sensor, row->temperature, row->limit);
		ADVICE(finding, "Check this host's fans, their speed setting and its inlet "
				"temperature. Firmware shuts an adapter down if it gets hotter.");
	}
}

/* Cites each failed fan of the switch if there is a finding. Returns how many there are. */
static size_t cite_failed_fans(const struct inspection *inspection, struct finding_row *finding,
			       const struct graph_node *node)
{
	size_t count = 0;

	FOR_EACH_ROW(switch_fan_row, fan, node_rows(inspection->graph, &switch_fan_table, node)) {
		const char *fault = fan_fault(fan);

		if (!fault)
			continue;
		count++;
		if (finding && reading_known(fan->rpm))
			finding_cite(finding, "fan %d is %s, at %" PRIu64 " rpm", fan->fan, fault,
				     fan->rpm.value);
		else if (finding)
			finding_cite(finding, "fan %d is %s", fan->fan, fault);
	}
	return count;
}

static void cite_switch(const struct inspection *inspection, struct finding_row *finding,
			const struct graph_node *node)
{
	const struct switch_row *row =
		view_first(node_rows(inspection->graph, &switch_table, node));

	if (row && row->serial[0])
		finding_cite(finding, "the switch is %s, serial %s",
			     row->part[0] ? row->part : "of an unknown model", row->serial);
}

static void judge_switch_heat(struct inspection *inspection, const struct graph_node *node,
			      struct ration *ration)
{
	struct finding_row *finding = NULL;

	FOR_EACH_ROW(switch_sensor_row, row,
		     node_rows(inspection->graph, &switch_sensor_table, node)) {
		struct words sensor;

		if (!sensor_is_too_hot(row->temperature, row->limit))
			continue;
		if (!finding && !ration_allows(ration, SEVERITY_WARNING))
			return;
		if (!finding)
			finding = node_finding(inspection, SEVERITY_WARNING, node);
		if (row->name[0])
			TEXT_FORMAT(sensor.text, "%d (%s)", row->sensor, row->name);
		else
			TEXT_FORMAT(sensor.text, "%d", row->sensor);
		tell_heat(finding, NODE_WORDS(node), sensor.text, row->temperature, row->limit);
	}
	if (!finding)
		return;
	cite_failed_fans(inspection, finding, node);
	cite_switch(inspection, finding, node);
	ADVICE(finding,
	       "Check its fans, the inlet temperature, and that its air flows the same way "
	       "as the rack's. A switch that gets hotter shuts down.");
}

static void check_overheating(struct inspection *inspection)
{
	const struct device_row *previous = NULL;
	struct ration ration = { 0 };

	check_skip_unseen(inspection, &temperature_table);
	skip_unseen_physical_layer(inspection);
	FOR_EACH_ROW(device_row, device, rows_in(inspection, &device_table)) {
		judge_adapter_heat(inspection, previous, device);
		previous = device;
	}
	if (!rows_in(inspection, &switch_sensor_table).count)
		return;
	FOR_EACH_NODE(node, inspection->graph) {
		if (node_is_switch(node) && !node->is_missing)
			judge_switch_heat(inspection, node, &ration);
	}
	ration_close(inspection, &ration, "switches are too hot");
}

const struct check overheating_check = {
	.name = "overheating",
	.run = check_overheating,
	.uses = { &device_table, &temperature_table, &switch_sensor_table },
	.symptom = "nothing at first; then errors on its links, and a shutdown",
};

static void check_fan_failed(struct inspection *inspection)
{
	struct ration ration = { 0 };

	skip_unseen_physical_layer(inspection);
	if (!rows_in(inspection, &switch_fan_table).count)
		return;
	FOR_EACH_NODE(node, inspection->graph) {
		size_t failed = cite_failed_fans(inspection, NULL, node);
		struct finding_row *finding;

		if (!failed || node->is_missing || !ration_allows(&ration, SEVERITY_WARNING))
			continue;
		finding = node_finding(inspection, SEVERITY_WARNING, node);
		SUMMARY(finding, "%s has %zu of its %zu fans out of their range of speed.",
			NODE_WORDS(node), failed,
			node_rows(inspection->graph, &switch_fan_table, node).count);
		cite_failed_fans(inspection, finding, node);
		cite_switch(inspection, finding, node);
		ADVICE(finding,
		       "Reseat or replace the fan unit whose light shows a fault. One unit "
		       "may hold two of these fans.");
	}
	ration_close(inspection, &ration, "switches have a failed fan");
}

const struct check fan_failed_check = {
	.name = "fan_failed",
	.run = check_fan_failed,
	.topic = ABOUT_FABRIC,
	.uses = { &switch_fan_table },
	.symptom = "nothing, until the switch overheats",
};
