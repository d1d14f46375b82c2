#include "access/attachment.h"

#include <stdlib.h>

struct attachment {
	struct attachment *next;
	const struct service *service;
	max_align_t state[];
};

void *attachment_of(struct attachments *attachments, const struct service *service)
{
	struct attachment *attachment;

	for (attachment = attachments->first; attachment; attachment = attachment->next) {
		if (attachment->service == service)
			return attachment->state;
	}
	attachment = xcalloc(1, sizeof(*attachment) + service->size);
	attachment->service = service;
	attachment->next = attachments->first;
	attachments->first = attachment;
	return attachment->state;
}

void attachments_release(struct attachments *attachments)
{
	while (attachments->first) {
		struct attachment *attachment = attachments->first;

		attachments->first = attachment->next;
		if (attachment->service->release)
			attachment->service->release(attachment->state);
		free(attachment);
	}
}
