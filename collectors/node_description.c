#include "node_description.h"

#include <infiniband/mad.h>

#include "text.h"

enum node_role node_role_of(unsigned int type, uint64_t device_id, const char *description)
{
	if (type == IB_NODE_SWITCH)
		return ROLE_SWITCH;
	if (type == IB_NODE_ROUTER)
		return ROLE_ROUTER;
	if (type != IB_NODE_CA)
		return ROLE_UNKNOWN;
	if (device_id == DEVICE_AGGREGATION_NODE || strstr(description, "Aggregation Node"))
		return ROLE_AGGREGATION;
	return ROLE_ADAPTER;
}

bool description_is_factory(const char *description)
{
	/* These are the names of hosts that had none when the description was set. */
	static const char *const nameless[] = { "localhost", "(none)" };
	static const char *const makers[] = { "Mellanox Technologies", "ConnectX", "QLogic",
					      "Infiniscale" };
	size_t length = strcspn(description, " .");

	if (!description[strspn(description, " ")])
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(nameless); i++) {
		if (length == strlen(nameless[i]) && text_starts(description, nameless[i]))
			return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(makers); i++) {
		if (strstr(description, makers[i]))
			return true;
	}
	return false;
}

struct words description_shorten(const char *description)
{
	const char *model = strrchr(description, ':');
	struct words words;

	if (!strncasecmp(description, "MF0;", strlen("MF0;")) && model &&
	    model > description + strlen("MF0;")) {
		const char *name = description + strlen("MF0;");
		const char *chip = strchrnul(model, '/');

		if (!strcasecmp(chip, "/U1"))
			chip = "";
		TEXT_FORMAT(words.text, "%.*s%s", (int)(model - name), name, chip);
	} else {
		TEXT_COPY(words.text, description);
	}
	text_trim(words.text);
	return words;
}

size_t description_host_length(const char *description)
{
	return strcspn(description, " ");
}

/* How a panel's cages are shared out. The last port is inside: it leads to the aggregation node. */
struct panel {
	struct switch_model model;
	int ports_in_cage;
	bool is_split; /* with the split-ready profile, each of those has two halves */
};

static const struct panel *panel_of(struct switch_model model)
{
	static const struct panel panels[] = {
		{ { DEVICE_QUANTUM, 81 }, 1, true },
		{ { DEVICE_QUANTUM_2, 65 }, 2, false },
		{ { DEVICE_QUANTUM_2, 129 }, 2, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(panels); i++) {
		if (panels[i].model.device_id == model.device_id &&
		    panels[i].model.last_port == model.last_port)
			return &panels[i];
	}
	return NULL;
}

struct words panel_label(struct switch_model model, int port)
{
	const struct panel *panel = panel_of(model);
	struct words words = { "" };
	int index = port - 1;
	char half[4] = "";

	if (!panel || port < 1 || port >= model.last_port)
		return words;
	if (panel->is_split) {
		TEXT_FORMAT(half, "/%d", index % 2 + 1);
		index /= 2;
	}
	if (panel->ports_in_cage == 1)
		TEXT_FORMAT(words.text, "%d%s", index + 1, half);
	else
		TEXT_FORMAT(words.text, "%d/%d%s", index / panel->ports_in_cage + 1,
			    index % panel->ports_in_cage + 1, half);
	return words;
}

int panel_port(struct switch_model model, const char *label)
{
	if (!label[0] || !panel_of(model))
		return NO_PORT;
	for (int port = 1; port < model.last_port; port++) {
		if (text_equal(panel_label(model, port).text, label))
			return port;
	}
	return NO_PORT;
}

struct words port_in_words(struct switch_model model, int port)
{
	struct words label = panel_label(model, port), words;

	if (label.text[0])
		TEXT_FORMAT(words.text, "port %d (cage %s)", port, label.text);
	else
		TEXT_FORMAT(words.text, "port %d", port);
	return words;
}
