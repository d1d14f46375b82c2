#include <errno.h>
#include <string.h>

#include "module/layouts.h"

/* The identifier, the revision and the status. In a QSFP, flags that clear start right after. */
#define HEAD_SIZE 3

/* The identifiers of SFF-8024. */
static const struct layout *layout_of(uint8_t identifier)
{
	switch (identifier) {
	case 0x02: /* soldered to the board */
	case 0x03: /* SFP */
		return &sff8472_layout;
	case 0x0c: /* QSFP */
	case 0x0d: /* QSFP+ */
	case 0x11: /* QSFP28 */
		return &sff8636_layout;
	case 0x18: /* QSFP-DD */
	case 0x19: /* OSFP */
	case 0x1b: /* DSFP */
	case 0x1e: /* QSFP+ with CMIS, as QSFP112 is */
	case 0x1f: /* SFP-DD with CMIS */
	case 0x20: /* SFP+ with CMIS */
		return &cmis_layout;
	default:
		return NULL;
	}
}

static int read_span(const struct decoder *decoder, struct module_span span, uint8_t *page)
{
	return decoder->source->read(decoder->source->data, span, page + span.offset);
}

bool decoder_read(struct decoder *decoder, struct module_span span,
		  uint8_t page[PAGE_SIZE_WITH_LOWER])
{
	int error;

	if (decoder->error)
		return false;
	error = read_span(decoder, span, page);
	if (error != -EINVAL && error != -EOPNOTSUPP)
		decoder->error = error;
	return !error;
}

void take_lanes(struct light *light, const uint8_t *bytes, uint8_t lanes)
{
	for (size_t lane = 0; lane < MODULE_LANES; lane++) {
		if (lanes >> lane & 1)
			light->lanes[lane] = reading_of(word_at(bytes + 2 * lane));
	}
}

void take_limits(struct light *light, const uint8_t *bytes)
{
	light->high_limit = reading_of(word_at(bytes));
	light->low_limit = reading_of(word_at(bytes + 2));
}

static int take_identity(struct decoder *decoder, const struct layout *layout)
{
	struct module *module = decoder->module;
	uint8_t *page = decoder->first_page;
	int error = read_span(decoder, layout->identity, page);

	if (error)
		return error;

	/* ionic ignored the offset until 2025, and all that follows would be nonsense. */
	if (memcmp(page, page + layout->identity.offset, HEAD_SIZE) == 0)
		return -EPROTO;
	module_take_text(module->vendor, page + layout->vendor);
	module_take_text(module->part, page + layout->part);
	module_take_text(module->serial, page + layout->serial);
	module->medium = layout->medium(decoder);
	module->info = reading_of(1);
	return 0;
}

/* Reading takes many requests. One module's readings must not appear under another's name. */
static int confirm_identity(const struct decoder *decoder, const struct layout *layout)
{
	struct module_span span = SPAN(0, layout->serial, layout->serial + MODULE_TEXT_SIZE - 2);
	uint8_t page[PAGE_SIZE_WITH_LOWER];
	int error = read_span(decoder, span, page);

	if (error)
		return error;
	if (memcmp(page + span.offset, decoder->first_page + span.offset, span.length) != 0)
		return -ESTALE;
	return 0;
}

static int decode(struct decoder *decoder)
{
	const struct module_span head = SPAN(0, 0, HEAD_SIZE - 1);
	const struct layout *layout;
	int error = read_span(decoder, head, decoder->first_page);

	if (error)
		return error;
	layout = layout_of(decoder->first_page[0]);
	if (!layout)
		return -ENODATA;
	error = take_identity(decoder, layout);
	if (error)
		return error;
	layout->take_readings(decoder);
	return confirm_identity(decoder, layout);
}

int module_decode(const struct byte_source *source, struct module *module)
{
	struct decoder decoder = { .source = source, .module = module };
	int error;

	*module = (struct module){ 0 };
	error = decode(&decoder);
	if (error) {
		*module = (struct module){ 0 };
		return error;
	}
	module_drop_unmeasured(module);
	return decoder.error;
}
