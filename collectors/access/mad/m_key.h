/* The M_Key of a protected subnet. It is a secret: no message, row or argument may hold it. */
#ifndef ACCESS_MAD_M_KEY_H
#define ACCESS_MAD_M_KEY_H

#include "config.h"

/* Gives 0 without --mad.m-key-file. Returns false with the cause in `error`. */
bool m_key_read(const struct config *config, uint64_t *m_key, struct buffer *error);

#endif
