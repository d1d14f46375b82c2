#include "snapshot/anonymizer.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

#include "snapshot/stand_ins.h"
#include "snapshot/tables.h"
#include "text.h"

/* The first byte says that the GUID is locally administered, so no vendor has it. */
#define FIRST_GUID UINT64_C(0x0a00000000000000)

#define HEX_DIGITS "0123456789abcdef"
#define MAC_DIGITS 12
#define GUID_DIGITS 16
#define BETWEEN_WORDS " \t\n,;()[]\"'`="

enum kind {
	KIND_GUID,
	KIND_IPV4,
	KIND_IPV6,
	KIND_HOST,
	KIND_COMMAND,
	KIND_WORKLOAD,
	KIND_OTHER,
	N_KINDS,
};

struct anonymizer {
	struct stand_ins sets[N_KINDS];
	bool settled;
	struct buffer text;
};

static size_t number_of(struct anonymizer *anonymizer, enum kind kind, const char *name)
{
	if (!anonymizer->settled)
		stand_ins_add(&anonymizer->sets[kind], name);
	return stand_ins_number(&anonymizer->sets[kind], name);
}

/* A GUID of 0 says that the port has none, which the checks must still see. */
uint64_t anonymize_guid(struct anonymizer *anonymizer, uint64_t guid)
{
	char decimal[24];

	if (!guid)
		return 0;
	TEXT_FORMAT(decimal, "%" PRIu64, guid);
	return FIRST_GUID + number_of(anonymizer, KIND_GUID, decimal);
}

/* Addresses come from 240.0.0.0/8 and 3fff::/20, which are reserved. */
static void add_stand_in(struct anonymizer *anonymizer, enum kind kind, const char *name,
			 struct buffer *out)
{
	static const char *const words[N_KINDS] = {
		[KIND_HOST] = "host",
		[KIND_COMMAND] = "cmd",
		[KIND_WORKLOAD] = "job",
		[KIND_OTHER] = "text",
	};
	size_t number;

	if (!name[0])
		return;
	number = number_of(anonymizer, kind, name);
	if (kind == KIND_IPV4)
		buffer_printf(out, "240.%zu.%zu.%zu", number >> 16, number >> 8 & 0xff,
			      number & 0xff);
	else if (kind == KIND_IPV6)
		buffer_printf(out, "3fff::%zx:%zx", 1 + (number >> 16), number & 0xffff);
	else
		buffer_printf(out, "anon-%s%zu", words[kind], number);
}

/* What rdma-ndd and vendors' scripts put after the host's name, to tell its adapters apart. */
static bool is_adapter_name(const char *text)
{
	static const char *const patterns[] = { "mlx[45]_+([0-9])", "HCA-+([0-9])",
						"hfi1_+([0-9])" };

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (strlen(text) <= strlen("mlx5_9999") &&
		    !fnmatch(patterns[i], text, FNM_EXTMATCH))
			return true;
	}
	return false;
}

/* Returns false, and adds nothing, unless the text is an IP address or a GID. */
static bool add_address(struct anonymizer *anonymizer, const char *text, struct buffer *out)
{
	struct in6_addr address;

	if (inet_pton(AF_INET, text, &address) == 1)
		add_stand_in(anonymizer, KIND_IPV4, text, out);
	else if (inet_pton(AF_INET6, text, &address) == 1)
		add_stand_in(anonymizer, KIND_IPV6, text, out);
	else
		return false;
	return true;
}

/* The host is replaced apart from what follows, so that "n1", "n1 HCA-2" and "n1.site" agree. */
static void add_host(struct anonymizer *anonymizer, const char *text, struct buffer *out)
{
	size_t length = strcspn(text, " .");
	char *host;

	if (add_address(anonymizer, text, out))
		return;
	host = xprintf("%.*s", (int)length, text);
	add_stand_in(anonymizer, KIND_HOST, host, out);
	free(host);
	if (!text[length])
		return;
	buffer_putc(out, text[length]);
	if (is_adapter_name(text + length + 1))
		buffer_puts(out, text + length + 1);
	else
		add_stand_in(anonymizer, KIND_OTHER, text + length + 1, out);
}

/* udev can name a device after its GUID or MAC address, as in ibx0c42a1... and enx0c42a1... */
static void add_public(struct anonymizer *anonymizer, const char *text, struct buffer *out)
{
	while (*text) {
		size_t digits = 0;
		uint64_t value;

		buffer_putc(out, *text);
		if (*text == 'x')
			digits = strspn(text + 1, HEX_DIGITS);
		text++;
		if (digits < MAC_DIGITS || digits > GUID_DIGITS || !text_scan(text, 16, &value))
			continue;
		value = anonymize_guid(anonymizer, value);
		if (digits < GUID_DIGITS)
			value &= UINT32_MAX;
		buffer_printf(out, "%0*" PRIx64, (int)digits, value);
		text += digits;
	}
}

/* A word of a message is replaced if it is an address, or a name that some field has. */
static void add_word(struct anonymizer *anonymizer, const char *word, struct buffer *out)
{
	char *host;

	if (add_address(anonymizer, word, out))
		return;
	for (enum kind kind = KIND_HOST; kind < N_KINDS; kind++) {
		if (stand_ins_number(&anonymizer->sets[kind], word)) {
			add_stand_in(anonymizer, kind, word, out);
			return;
		}
	}

	/* A host's domain may be in no field, and so have no stand-in. It is left out. */
	host = xprintf("%.*s", (int)strcspn(word, "."), word);
	if (stand_ins_number(&anonymizer->sets[KIND_HOST], host))
		add_stand_in(anonymizer, KIND_HOST, host, out);
	else
		add_public(anonymizer, word, out);
	free(host);
}

static bool is_private_path(const char *word, size_t length)
{
	if (!memchr(word, '/', length))
		return false;
	return !text_starts(word, "/dev/infiniband") && !text_starts(word, "/sys/class/");
}

/* A path may hold anything. In our messages it runs up to the last ": ", before the reason. */
static const char *end_of_path(const char *text)
{
	const char *end = text + strlen(text);

	for (const char *colon = strstr(text, ": "); colon; colon = strstr(colon + 1, ": "))
		end = colon;
	return end;
}

/* The punctuation that ends a clause is no part of a word, but the "::" of an address is. */
static size_t without_punctuation(const char *word, size_t length)
{
	if (length >= 2 && text_starts(word + length - 2, "::"))
		return length;
	if (length && strchr(".:", word[length - 1]))
		return length - 1;
	return length;
}

static void add_message(struct anonymizer *anonymizer, const char *text, struct buffer *out)
{
	while (*text) {
		size_t length = strcspn(text, BETWEEN_WORDS);
		char *word;

		if (is_private_path(text, length)) {
			buffer_puts(out, "PATH");
			text = end_of_path(text);
			continue;
		}
		length = without_punctuation(text, length);
		if (!length) {
			buffer_putc(out, *text++);
			continue;
		}
		word = xprintf("%.*s", (int)length, text);
		add_word(anonymizer, word, out);
		free(word);
		text += length;
	}
}

void anonymize_text(struct anonymizer *anonymizer, enum privacy privacy, const char *text,
		    struct buffer *out)
{
	switch (privacy) {
	case PUBLIC:
		add_public(anonymizer, text, out);
		break;
	case PRIVATE_HOST:
		add_host(anonymizer, text, out);
		break;
	case PRIVATE_COMMAND:
		add_stand_in(anonymizer, KIND_COMMAND, text, out);
		break;
	case PRIVATE_WORKLOAD:
		add_stand_in(anonymizer, KIND_WORKLOAD, text, out);
		break;
	case PRIVATE_MESSAGE:
		add_message(anonymizer, text, out);
		break;
	default:
		add_stand_in(anonymizer, KIND_OTHER, text, out);
	}
}

static void apply_to_text(struct anonymizer *anonymizer, const struct label *label, char *row)
{
	enum privacy privacy = label->privacy;

	if (label->is_public && label->is_public(row))
		privacy = PUBLIC;
	anonymizer->text.length = 0;
	anonymize_text(anonymizer, privacy, row + label->offset, &anonymizer->text);
	if (anonymizer->settled)
		text_copy(row + label->offset, label->size, buffer_string(&anonymizer->text));
}

static void apply_to_guid(struct anonymizer *anonymizer, struct reading *guid)
{
	uint64_t stand_in = anonymize_guid(anonymizer, reading_known(*guid) ? guid->value : 0);

	if (anonymizer->settled)
		guid->value = stand_in;
}

void anonymizer_apply(struct anonymizer *anonymizer, const struct schema *schema, void *row)
{
	for (size_t i = 0; i < schema->count; i++) {
		const struct schema_field *field = &schema->fields[i];

		if (field->kind == LABEL_TEXT)
			apply_to_text(anonymizer, field->label, row);
		else if (field->kind == LABEL_GUID)
			apply_to_guid(anonymizer, row_reading(row, field->offset));
	}
}

static void gather(struct anonymizer *anonymizer, const struct table *table, struct view rows)
{
	struct schema schema;

	schema_init(&schema, table);
	for (size_t i = 0; i < rows.count; i++)
		anonymizer_apply(anonymizer, &schema, (void *)rows.rows[i]);
}

struct anonymizer *anonymizer_new(const struct snapshot *snapshot, const struct origin_row *origin)
{
	struct anonymizer *anonymizer = xcalloc(1, sizeof(*anonymizer));
	const void *origin_row = origin;

	gather(anonymizer, &origin_table, (struct view){ &origin_row, 1 });
	for (const struct table *const *table = saved_tables(); *table; table++)
		gather(anonymizer, *table, snapshot_view(snapshot, *table));
	return anonymizer;
}

void anonymizer_settle(struct anonymizer *anonymizer)
{
	for (size_t kind = 0; kind < N_KINDS; kind++)
		stand_ins_settle(&anonymizer->sets[kind]);
	anonymizer->settled = true;
}

void anonymizer_free(struct anonymizer *anonymizer)
{
	if (!anonymizer)
		return;
	for (size_t kind = 0; kind < N_KINDS; kind++)
		stand_ins_release(&anonymizer->sets[kind]);
	buffer_free(&anonymizer->text);
	free(anonymizer);
}
