#include "number.h"

void number_append(struct buffer *out, struct reading reading, int exponent)
{
	char digits[64], *end = digits + sizeof(digits), *first = end;
	__extension__ unsigned __int128 large = reading.value;
	int decimals = exponent < 0 ? -exponent : 0;
	uint64_t small;

	for (int zeros = 0; reading.value && zeros < exponent; zeros++)
		*--first = '0';

	/* Dividing 128 bits is slow, so that is done only until the rest fits in 64. */
	for (large <<= reading.shift; large > UINT64_MAX; large /= 10)
		*--first = (char)('0' + large % 10);
	small = (uint64_t)large;
	do {
		*--first = (char)('0' + small % 10);
		small /= 10;
	} while (small || end - first <= decimals);

	if (reading.negative && reading.value)
		buffer_putc(out, '-');
	buffer_add(out, first, end - first - decimals);
	if (decimals) {
		buffer_putc(out, '.');
		buffer_add(out, end - decimals, decimals);
	}
}

void number_append_guid(struct buffer *out, uint64_t guid)
{
	char text[18] = "0x";

	for (size_t i = sizeof(text) - 1; i > 1; i--) {
		text[i] = "0123456789abcdef"[guid & 0xf];
		guid >>= 4;
	}
	buffer_add(out, text, sizeof(text));
}
