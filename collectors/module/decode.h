/* Turning the bytes of a module's memory into a struct module: SFF-8472, SFF-8636 and CMIS. */
#ifndef MODULE_DECODE_H
#define MODULE_DECODE_H

#include "access/ethtool/module_memory.h"
#include "rows/module.h"

/* Where the bytes come from. `read` fills them all and returns 0, or returns a negative errno. */
struct byte_source {
	int (*read)(void *data, struct module_span span, uint8_t *bytes);
	void *data;
};

/*
 * Asks for the bytes that it needs, and never for the flags that clear when they are read. Returns
 * 0 or a negative errno: the source's, or
 *
 *	-ENODATA	the memory is blank, or follows none of the three standards
 *	-EPROTO		the source gives the first bytes, whichever are asked for
 *	-ESTALE		the module was exchanged meanwhile
 *
 * After an error the module has an identity, and `info`, only if just some readings failed.
 */
int module_decode(const struct byte_source *source, struct module *module);

#endif
