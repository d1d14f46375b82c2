#include "collector.h"
#include "text.h"

/* One line for each collector, in the order in which they run. */
#define EACH_COLLECTOR(X)                                                                          \
	X(port)                                                                                    \
	X(netdev)                                                                                  \
	X(resource)                                                                                \
	X(address)                                                                                 \
	X(adapter)                                                                                 \
	X(ethernet)                                                                                \
	X(module)                                                                                  \
	X(task)                                                                                    \
	X(connection)                                                                              \
	X(peer)                                                                                    \
	X(sm)                                                                                      \
	X(fabric)                                                                                  \
	X(physical)

#define DECLARE(name) extern const struct collector name##_collector;
#define ADDRESS(name) &name##_collector,

EACH_COLLECTOR(DECLARE)

const struct collector *const collectors[] = { EACH_COLLECTOR(ADDRESS) };
const size_t n_collectors = ARRAY_SIZE(collectors);

_Static_assert(ARRAY_SIZE(collectors) <= MAX_COLLECTORS, "too many collectors");

int collector_find(const char *name)
{
	for (size_t i = 0; i < n_collectors; i++) {
		if (text_equal(collectors[i]->name, name))
			return (int)i;
	}
	return -1;
}

int collector_of_table(const struct table *table)
{
	for (size_t i = 0; i < n_collectors; i++) {
		if (collector_declares(collectors[i], table))
			return (int)i;
	}
	return -1;
}
