#include "render/finding_groups.h"

#include <ctype.h>
#include <stdlib.h>

#include "rows/port.h"

struct member {
	const struct finding_row *finding;
	char *pattern; /* what it says, without its names */
	size_t place;
	size_t first_place; /* of its group */
};

static size_t length_of_name(const char *text, const char *name)
{
	size_t length = strlen(name);

	if (!length || !text_starts(text, name) || isalnum((unsigned char)text[length]))
		return 0;
	return length;
}

/* Appends the text with a byte that no text holds in place of each of the port's names. */
static void add_pattern(struct buffer *out, const struct snapshot *snapshot,
			const struct finding_row *finding, const char *text)
{
	const struct port_row *port = view_first(
		snapshot_select_port(snapshot, &port_table, finding->device, finding->port));
	char place[DEVICE_NAME_SIZE + 24];
	const char *names[] = { place, finding->device, port ? port->netdev : "" };

	TEXT_FORMAT(place, "%s port %d", finding->device, finding->port);
	while (*text) {
		size_t length = 0;

		for (size_t i = 0; i < ARRAY_SIZE(names) && !length; i++)
			length = length_of_name(text, names[i]);
		if (length) {
			buffer_putc(out, '\001');
			text += length;
		} else {
			buffer_putc(out, *text++);
		}
	}
}

bool says_something_else(const struct snapshot *snapshot, const struct finding_row *a,
			 const char *text_a, const struct finding_row *b, const char *text_b)
{
	struct buffer left = { 0 }, right = { 0 };
	bool differs;

	add_pattern(&left, snapshot, a, text_a);
	add_pattern(&right, snapshot, b, text_b);
	differs = !text_equal(buffer_string(&left), buffer_string(&right));
	buffer_free(&left);
	buffer_free(&right);
	return differs;
}

void name_place(struct buffer *out, const struct finding_row *finding)
{
	buffer_puts(out, finding->device);
	if (finding->port >= 0)
		buffer_printf(out, "/%d", finding->port);
}

/* A finding that has no device has no place to be listed by, and stays alone. */
static struct member member_of(const struct snapshot *snapshot, const struct finding_row *finding,
			       size_t place)
{
	struct buffer pattern = { 0 };

	buffer_printf(&pattern, "%s %d %s %zu ", finding->check, finding->severity,
		      finding->subject, finding->device[0] ? 0 : place + 1);
	add_pattern(&pattern, snapshot, finding, finding->summary);
	return (struct member){ finding, buffer_string(&pattern), place, place };
}

static int compare_patterns(const void *a, const void *b)
{
	const struct member *left = a, *right = b;
	int difference = strcmp(left->pattern, right->pattern);

	return difference ? difference : compare_numbers(left->place, right->place);
}

static int compare_groups(const void *a, const void *b)
{
	const struct member *left = a, *right = b;

	if (left->first_place != right->first_place)
		return compare_numbers(left->first_place, right->first_place);
	return compare_numbers(left->place, right->place);
}

void finding_groups_init(struct finding_groups *groups, const struct snapshot *snapshot,
			 struct view findings)
{
	struct member *members = xcalloc(findings.count, sizeof(*members));
	struct view *group = NULL;

	for (size_t i = 0; i < findings.count; i++)
		members[i] = member_of(snapshot, findings.rows[i], i);
	sort(members, findings.count, sizeof(*members), compare_patterns);
	for (size_t i = 1; i < findings.count; i++) {
		if (text_equal(members[i].pattern, members[i - 1].pattern))
			members[i].first_place = members[i - 1].first_place;
	}
	sort(members, findings.count, sizeof(*members), compare_groups);

	*groups = (struct finding_groups){ .rows = xcalloc(findings.count, sizeof(const void *)) };
	for (size_t i = 0; i < findings.count; i++) {
		if (!group || members[i].place == members[i].first_place) {
			group = buffer_push(&groups->views, sizeof(*group));
			group->rows = groups->rows + i;
		}
		groups->rows[i] = members[i].finding;
		group->count++;
		free(members[i].pattern);
	}
	free(members);
}

void finding_groups_release(struct finding_groups *groups)
{
	buffer_free(&groups->views);
	free(groups->rows);
}
