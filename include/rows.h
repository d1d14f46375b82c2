#ifndef ROWS_H
#define ROWS_H
#include "rows/connection.h"
#include "rows/fabric.h"
#include "rows/netdev.h"
#include "rows/peer.h"
#include "rows/port.h"
#include "rows/resource.h"
#include "rows/sm.h"
#include "rows/task.h"
#endif
