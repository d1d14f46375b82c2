/* The commands. Each returns the exit status. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "cli/options.h"

/* SIGHUP reloads files into the options. */
int serve_main(struct options *options);
int dump_main(const struct options *options);
int doctor_main(const struct options *options);

#endif
