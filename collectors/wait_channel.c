#include "wait_channel.h"

#include "text.h"

/* A compiler names its variants of a function like wait_func.isra.0. */
static bool is_variant_of(const char *name, const char *function)
{
	return text_starts(name, function) && strcspn(name, ".") == strlen(function);
}

bool is_firmware_wait(const char *name)
{
	/* These are static in mlx5's core/cmd.c. Which of them shows depends on the inlining. */
	static const char *const mlx5_functions[] = { "cmd_exec", "cmd_work_handler", "wait_func",
						      "wait_func_handle_exec_timeout" };
	static const char *const prefixes[] = {
		"mlx5_cmd_",	  "mlx4_cmd",  "mlx4_comm_cmd",
		"mlx4_slave_cmd", "mthca_cmd", "irdma_handle_cqp_op"
	};

	name += strspn(name, "_");
	for (size_t i = 0; i < ARRAY_SIZE(mlx5_functions); i++) {
		if (is_variant_of(name, mlx5_functions[i]))
			return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (text_starts(name, prefixes[i]))
			return true;
	}
	return false;
}

bool is_network_lock_wait(const char *name)
{
	/*
	 * The lock's own functions are often left out, and then it is their caller that shows:
	 * dev_ioctl before Linux 5.16, and dev_ethtool since. Those of genl are waits for generic
	 * netlink's own locks, which a call about any other device can hold.
	 */
	static const char *const callers[] = {
		"dev_ioctl",	    "dev_ethtool",    "ethnl_default_doit", "genl_rcv",
		"genl_lock",	    "genl_rcv_msg",   "netlink_dump",	    "netlink_dump_start",
		"ib_get_eth_speed", "rxe_query_port",
	};

	name += strspn(name, "_");
	for (size_t i = 0; i < ARRAY_SIZE(callers); i++) {
		if (is_variant_of(name, callers[i]))
			return true;
	}
	return strstr(name, "rtnl_") || text_starts(name, "rtnetlink_");
}

bool is_rdma_function(const char *name)
{
	static const char *const prefixes[] = {
		"ib_",	      "ucma_",	"cma_",	  "cm_destroy", "uverbs_",     "iw_cm_",
		"iwcm_",      "ipoib_", "mlx5r_", "bnxt_re_",	"bnxt_qplib_", "efa_",
		"hfi1_",      "rvt_",	"rxe_",	  "siw_",	"hns_roce_",   "destroy_cm_id",
		"destroy_id", "mlx4_",	"mlx5_",  "mthca_",
	};

	/* The contiguous memory allocator shares a prefix with the connection manager. */
	name += strspn(name, "_");
	if (text_starts(name, "cma_alloc") || text_starts(name, "cma_release"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (text_starts(name, prefixes[i]))
			return true;
	}
	return strstr(name, "rdma") || is_firmware_wait(name);
}
