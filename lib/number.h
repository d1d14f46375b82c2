/* Readings as text, exactly and without printf(), which would be much of a scrape's cost. */
#ifndef NUMBER_H
#define NUMBER_H

#include "buffer.h"
#include "reading.h"

/* Appends the reading's quantity times 10^exponent, in decimal. */
void number_append(struct buffer *out, struct reading reading, int exponent);

/* Appends 0x and 16 hexadecimal digits. */
void number_append_guid(struct buffer *out, uint64_t guid);

#endif
