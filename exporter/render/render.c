#include "render/render.h"

#include "number.h"
#include "snapshot/node_names.h"

#define PUNCTUATION(literal) .text = "" literal, .length = sizeof(literal) - 1

/* Help texts are our own, and hold nothing that this format would need escaped. */
static void open_prometheus_family(struct buffer *out, const struct family *family, bool first)
{
	const char *const parts[] = {
		"# HELP ",   family->name, " ", family->help,
		"\n# TYPE ", family->name, " ", metric_type_name(family->type),
		"\n",
	};

	(void)first;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		buffer_puts(out, parts[i]);
}

const struct syntax prometheus_syntax = {
	.style = TEXT_LABEL,
	.open = "",
	.close = "",
	.open_family = open_prometheus_family,
	.close_family = "",
	.repeats_name = true,
	.after_value = { PUNCTUATION("\n") },
	.before_labels = { PUNCTUATION("{") },
	.after_label_name = { PUNCTUATION("=\"") },
	.between_labels = { PUNCTUATION("\",") },
	.after_labels = { PUNCTUATION("\"} ") },
	.no_labels = { PUNCTUATION(" ") },
};

static void open_json_family(struct buffer *out, const struct family *family, bool first)
{
	buffer_printf(out, "%s\n{\"name\":\"%s\",\"type\":\"%s\",\"help\":", first ? "" : ",",
		      family->name, metric_type_name(family->type));
	text_quote(out, TEXT_JSON, family->help);
	buffer_puts(out, ",\"samples\":[\n");
}

const struct syntax json_syntax = {
	.style = TEXT_JSON,
	.open = "{\"metrics\":[",
	.close = "\n]}\n",
	.open_family = open_json_family,
	.close_family = "]}",
	.between_series = { PUNCTUATION(",\n") },
	.after_value = { PUNCTUATION("}") },
	.before_labels = { PUNCTUATION("{\"labels\":{\"") },
	.after_label_name = { PUNCTUATION("\":\"") },
	.between_labels = { PUNCTUATION("\",\"") },
	.after_labels = { PUNCTUATION("\"},\"value\":") },
	.no_labels = { PUNCTUATION("{\"labels\":{},\"value\":") },
};

static void put_punctuation(struct buffer *out, const struct punctuation *punctuation)
{
	memcpy(buffer_room(out, sizeof(punctuation->text)), punctuation->text,
	       sizeof(punctuation->text));
	out->length += punctuation->length;
}

static struct reading number_of(const struct label *label, const void *row)
{
	if (label->kind != LABEL_INDEX)
		return row_get(row, label->offset);
	if (row_index(row, label) < 0)
		return (struct reading){ 0 };
	return reading_of(row_index(row, label));
}

static const char *text_of(const struct renderer *renderer, const struct label *label,
			   const void *row)
{
	if (!label->names_node)
		return row_text(row, label);
	return node_name(renderer->snapshot, row_get(row, label->guid_offset),
			 row_text(row, label));
}

static void open_label(const struct syntax *syntax, struct buffer *out, const char *name,
		       bool first)
{
	put_punctuation(out, first ? &syntax->before_labels : &syntax->between_labels);
	buffer_puts(out, name);
	put_punctuation(out, &syntax->after_label_name);
}

/* Returns how many labels there are now. */
static size_t add_labels(struct renderer *renderer, const struct label *label, const void *row,
			 size_t count)
{
	struct buffer *out = &renderer->series_start;

	for (; label && label->name; label++) {
		struct reading number = { 0 };
		const char *text = "";

		if (label_is_text(label))
			text = text_of(renderer, label, row);
		else
			number = number_of(label, row);
		if (label->optional && !text[0] && !reading_known(number))
			continue;
		open_label(renderer->syntax, out, label->name, !count++);
		if (!reading_known(number))
			text_escape(out, renderer->syntax->style, text);
		else if (label->kind == LABEL_GUID)
			number_append_guid(out, number.value);
		else
			number_append(out, reading_of(number.value), 0);
	}
	return count;
}

static bool have_same_keys(const struct table *table, const char *a, const char *b)
{
	for (const struct label *key = table->keys; a != b && key && key->name; key++) {
		if (memcmp(a + key->offset, b + key->offset, key->size))
			return false;
	}
	return true;
}

/* Returns how many labels it has added. */
static size_t add_keys(struct renderer *renderer, const void *row)
{
	struct key_text *known = &renderer->key_texts[renderer->place % KEY_TEXTS];
	const struct table *table = renderer->family.table;
	struct buffer *series_start = &renderer->series_start;
	size_t start = series_start->length, n_labels;

	if (known->table == table && have_same_keys(table, known->row, row)) {
		buffer_add(series_start, known->text, known->length);
		return known->n_labels;
	}
	n_labels = add_labels(renderer, table->keys, row, 0);
	if (renderer->place < KEY_TEXTS && series_start->length - start <= sizeof(known->text)) {
		*known = (struct key_text){ table, row, n_labels, series_start->length - start };
		memcpy(known->text, buffer_string(series_start) + start, known->length);
	}
	return n_labels;
}

/* Writes what all of the row's series start with. It ends where a member's own labels begin. */
static void build_series_start(struct renderer *renderer, const void *row)
{
	const struct family *family = &renderer->family;
	const struct member *member = family->members;
	const struct syntax *syntax = renderer->syntax;
	struct buffer *out = &renderer->series_start;
	size_t count;

	if (syntax->repeats_name)
		buffer_puts(out, family->name);
	count = add_keys(renderer, row);
	count = add_labels(renderer, family->labels, row, count);
	if (member->n_labels)
		open_label(syntax, out, member->labels[0].name, !count);
	else if (count)
		put_punctuation(out, &syntax->after_labels);
	else
		put_punctuation(out, &syntax->no_labels);
}

/* All members of a family have the same labels, so the first one's name is written already. */
static void add_member_labels(const struct syntax *syntax, struct buffer *out,
			      const struct member *member)
{
	if (!member->n_labels)
		return;
	buffer_puts(out, member->labels[0].value);
	for (size_t i = 1; i < member->n_labels; i++) {
		open_label(syntax, out, member->labels[i].name, false);
		buffer_puts(out, member->labels[i].value);
	}
	put_punctuation(out, &syntax->after_labels);
}

static void begin_series(struct renderer *renderer, struct buffer *out)
{
	if (renderer->family_is_open)
		put_punctuation(out, &renderer->syntax->between_series);
	else
		renderer->syntax->open_family(out, &renderer->family, !renderer->any_family);
	renderer->family_is_open = renderer->any_family = true;
}

static void render_row(struct renderer *renderer, struct buffer *out, const void *row)
{
	const struct family *family = &renderer->family;

	renderer->series_start.length = 0;
	for (const struct member *m = family->members; m < family->members + family->n_members;
	     m++) {
		struct reading reading = row_get(row, m->offset);

		if (!reading_known(reading))
			continue;
		if (family->ceilings && reading.state != READING_AT_CEILING)
			continue;
		if (renderer->keeps && !renderer->keeps(row, reading))
			continue;
		if (!renderer->series_start.length)
			build_series_start(renderer, row);
		begin_series(renderer, out);
		buffer_add(out, renderer->series_start.data, renderer->series_start.length);
		add_member_labels(renderer->syntax, out, m);
		if (family->ceilings)
			buffer_putc(out, '1');
		else
			number_append(out, reading, m->exponent);
		put_punctuation(out, &renderer->syntax->after_value);
	}
}

static void close_family(struct renderer *renderer, struct buffer *out)
{
	if (renderer->family_is_open)
		buffer_puts(out, renderer->syntax->close_family);
	renderer->family_is_open = false;
	renderer->place = 0;
}

static void render_next_row(struct renderer *renderer, struct buffer *out)
{
	const struct label *name = renderer->pattern->table->metric_name;
	const void *row = *renderer->rest.rows++;

	renderer->rest.count--;
	if (name && (!renderer->name || !text_equal(renderer->name, row_text(row, name)))) {
		close_family(renderer, out);
		renderer->name = row_text(row, name);
		renderer->skipping =
			!family_specialize(&renderer->family, renderer->pattern, renderer->name);
	}
	if (!renderer->skipping)
		render_row(renderer, out, row);
	renderer->place++;
}

static bool is_exported(const struct family *family, const struct config *config)
{
	const struct table *table = family->table;

	if (table->lean_families && config->fabric_series == SERIES_LEAN && !family->lean)
		return false;
	return !table->is_exported || table->is_exported(config);
}

static bool next_family(struct renderer *renderer)
{
	const struct config *config = snapshot_config(renderer->snapshot);
	const struct family *family = &renderer->family;

	if (renderer->next_family == renderer->catalog->count)
		return false;
	renderer->pattern = &renderer->catalog->families[renderer->next_family++];
	renderer->family = *renderer->pattern;
	if (is_exported(family, config))
		renderer->rest = snapshot_view(renderer->snapshot, family->table);
	renderer->keeps = NULL;
	if (family->lean && config->fabric_series == SERIES_LEAN)
		renderer->keeps = family->lean->keeps;
	renderer->name = NULL;
	renderer->skipping = false;
	return true;
}

void renderer_init(struct renderer *renderer, const struct syntax *syntax,
		   const struct catalog *catalog, const struct snapshot *snapshot)
{
	*renderer = (struct renderer){ .syntax = syntax, .catalog = catalog, .snapshot = snapshot };
}

void renderer_release(struct renderer *renderer)
{
	buffer_free(&renderer->series_start);
}

bool renderer_fill(struct renderer *renderer, struct buffer *out, size_t enough)
{
	if (!renderer->started)
		buffer_puts(out, renderer->syntax->open);
	renderer->started = true;
	while (out->length < enough) {
		if (renderer->rest.count) {
			render_next_row(renderer, out);
			continue;
		}
		close_family(renderer, out);
		if (!next_family(renderer)) {
			buffer_puts(out, renderer->syntax->close);
			return false;
		}
	}
	return true;
}
