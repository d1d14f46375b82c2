/*
 * The numbers of linux/ethtool_netlink.h, which Linux 4.18 lacks, that link.c needs. Ours have
 * other names, so that they can be compared with the kernel's where it has them.
 */
#ifndef ACCESS_ETHTOOL_LINK_NUMBERS_H
#define ACCESS_ETHTOOL_LINK_NUMBERS_H

#include <assert.h>
#include <linux/version.h>

#define EACH_ETHNL_NUMBER(X)                                                                       \
	X(MSG_LINKSTATE_GET, 6)                                                                    \
	X(MSG_PAUSE_GET, 21)                                                                       \
	X(MSG_FEC_GET, 29)                                                                         \
	X(MSG_STATS_GET, 32)                                                                       \
	X(A_BITSET_NOMASK, 1)                                                                      \
	X(A_BITSET_SIZE, 2)                                                                        \
	X(A_BITSET_VALUE, 4)                                                                       \
	X(A_LINKSTATE_HEADER, 1)                                                                   \
	X(A_LINKSTATE_LINK, 2)                                                                     \
	X(A_LINKSTATE_EXT_STATE, 5)                                                                \
	X(A_LINKSTATE_EXT_SUBSTATE, 6)                                                             \
	X(A_PAUSE_HEADER, 1)                                                                       \
	X(A_PAUSE_RX, 3)                                                                           \
	X(A_PAUSE_TX, 4)                                                                           \
	X(A_PAUSE_STATS, 5)                                                                        \
	X(A_PAUSE_STAT_TX_FRAMES, 2)                                                               \
	X(A_PAUSE_STAT_RX_FRAMES, 3)                                                               \
	X(A_FEC_HEADER, 1)                                                                         \
	X(A_FEC_ACTIVE, 4)                                                                         \
	X(A_FEC_STATS, 5)                                                                          \
	X(A_FEC_STAT_UNCORR, 3)                                                                    \
	X(A_FEC_STAT_CORR_BITS, 4)                                                                 \
	X(A_STATS_HEADER, 2)                                                                       \
	X(A_STATS_GROUPS, 3)                                                                       \
	X(A_STATS_GRP, 4)                                                                          \
	X(A_STATS_GRP_STAT, 4)                                                                     \
	X(A_STATS_ETH_PHY_5_SYM_ERR, 0)                                                            \
	X(A_STATS_ETH_MAC_6_FCS_ERR, 4)                                                            \
	X(STATS_ETH_PHY, 0)                                                                        \
	X(STATS_ETH_MAC, 1)                                                                        \
	X(LINK_MODE_FEC_NONE_BIT, 49)                                                              \
	X(LINK_MODE_FEC_RS_BIT, 50)                                                                \
	X(LINK_MODE_FEC_BASER_BIT, 51)                                                             \
	X(LINK_MODE_FEC_LLRS_BIT, 74)

#define DEFINE_ETHNL_NUMBER(name, value) ETHNL_##name = (value),
#define CHECK_ETHNL_NUMBER(name, value) static_assert(ETHTOOL_##name == (value), #name);

enum {
	EACH_ETHNL_NUMBER(DEFINE_ETHNL_NUMBER)
};

#define ETHNL_A_LINKSTATE_EXT_DOWN_CNT 7

#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 13, 0)
#include <linux/ethtool_netlink.h>
EACH_ETHNL_NUMBER(CHECK_ETHNL_NUMBER)
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0)
CHECK_ETHNL_NUMBER(A_LINKSTATE_EXT_DOWN_CNT, ETHNL_A_LINKSTATE_EXT_DOWN_CNT)
#endif

#endif
