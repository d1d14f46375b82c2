#include "access/mad/packet.h"

#include <infiniband/umad.h>

#include "access/mad/attributes.h"

/* A subnet management packet is of use once it reaches the end of its attribute. */
#define LEAST_SMP_LENGTH (IB_SMP_DATA_OFFS + IB_SMP_DATA_SIZE)

/* As DrSLID and DrDLID, this says that the route is directed from end to end. */
#define PERMISSIVE_LID 0xffff

/* The administrator's AttributeOffset, which is the size of a record, counts in 8-byte words. */
#define ATTRIBUTE_OFFSET_UNIT 8

/* With the subnet's prefix this is the administrator's GID: IB_SA_WELL_KNOWN_GUID in Linux. */
#define ADMINISTRATOR_GUID UINT64_C(0x0200000000000002)

const struct mad_class_traits mad_classes[N_MAD_CLASSES] = {
	[MAD_DIRECTED] = { IB_SMI_DIRECT_CLASS, 1, 0, IB_SMP_DATA_OFFS, LEAST_SMP_LENGTH, 200, 3 },
	[MAD_SUBNET] = { IB_SMI_CLASS, 1, 0, IB_SMP_DATA_OFFS, LEAST_SMP_LENGTH, 200, 3 },
	[MAD_PERFORMANCE] = { IB_PERFORMANCE_CLASS, 1, 0, IB_PC_DATA_OFFS, IB_MAD_SIZE, 200, 3 },
	[MAD_TABLE] = { IB_SA_CLASS, 2, 1, IB_SA_DATA_OFFS, IB_SA_DATA_OFFS, 500, 2 },
	/* Firmware may read a module over a slow bus before it answers. */
	[MAD_VENDOR] = { VENDOR_CLASS, 1, 0, 0, IB_MAD_SIZE, 1000, 2 },
};

/* Callers know the parent's port, but a planarized adapter's packets leave by a plane's. */
static void start_at_plane(uint8_t plane, ib_rpc_t *call, ib_dr_path_t *path)
{
	if (path->cnt)
		path->p[1] = plane;
	else if (call->attr.mod)
		call->attr.mod = plane;
}

static void follow_redirect(const struct mad_redirect *redirect, ib_portid_t *address)
{
	address->lid = redirect->lid;
	address->sl = redirect->service_level;
	address->qp = redirect->qp;
	address->qkey = redirect->q_key;
}

void packet_encode(const struct mad_engine *engine, const struct mad_flight *flight, void *packet)
{
	const struct mad_request *request = &flight->request;
	bool table = request->class == MAD_TABLE && request->attribute != CLASS_PORT_INFO;
	ib_rpc_t call = {
		.mgtclass = mad_classes[request->class].number,
		.method = table ? IB_MAD_METHOD_GET_TABLE : IB_MAD_METHOD_GET,
		.attr.id = request->attribute,
		.trid = flight->id,
	};
	ib_portid_t address = {
		.drpath = { .cnt = request->route.hops,
			    .drslid = PERMISSIVE_LID,
			    .drdlid = PERMISSIVE_LID },
		.sl = request->service_level,
	};

	/* Subnet management goes to queue pair 0, and every other class to queue pair 1. */
	if (mad_is_smp(request->class)) {
		call.attr.mod = request->port;
		call.mkey = engine->m_key;
	} else {
		address.qp = 1;
		address.qkey = IB_DEFAULT_QP1_QKEY;
		address.pkey_idx = engine->p_key_index;
	}
	if (request->class != MAD_DIRECTED)
		address.lid = request->lid;
	memcpy(address.drpath.p, request->route.ports, sizeof(address.drpath.p));
	if (request->class == MAD_DIRECTED && engine->plane)
		start_at_plane(engine->plane, &call, &address.drpath);
	if (flight->redirect.lid)
		follow_redirect(&flight->redirect, &address);
	memset(packet, 0, umad_size() + IB_MAD_SIZE);
	mad_build_pkt(packet, &call, &address, NULL, NULL);
	if (request->class == MAD_PERFORMANCE && request->attribute != CLASS_PORT_INFO)
		mad_set_field(umad_get_mad(packet), IB_PC_DATA_OFFS, IB_PC_PORT_SELECT_F,
			      request->port);
	if (request->class == MAD_VENDOR)
		vendor_encode(request->question, request->port, umad_get_mad(packet));
}

void packet_add_administrator_gid(void *packet, uint64_t subnet_prefix)
{
	ib_mad_addr_t *address = umad_get_mad_addr(packet);
	const uint64_t gid[] = { htobe64(subnet_prefix), htobe64(ADMINISTRATOR_GUID) };

	address->grh_present = 1;
	memcpy(address->gid, gid, sizeof(gid));
}

/* The reply holds a ClassPortInfo. A redirect by GID alone has no LID, and is not followed. */
bool packet_is_redirect(const struct mad_request *request, const uint8_t *mad, size_t length,
			struct mad_redirect *redirect)
{
	void *fields = (void *)mad;
	struct mad_redirect found;

	if (request->class != MAD_PERFORMANCE || length < IB_MAD_SIZE ||
	    mad_get_field(fields, 0, IB_MAD_STATUS_F) != IB_MAD_STS_REDIRECT)
		return false;
	found = (struct mad_redirect){
		.lid = mad_get_field(fields, IB_PC_DATA_OFFS, IB_CPI_REDIRECT_LID_F),
		.service_level = mad_get_field(fields, IB_PC_DATA_OFFS, IB_CPI_REDIRECT_SL_F),
		.qp = mad_get_field(fields, IB_PC_DATA_OFFS, IB_CPI_REDIRECT_QP_F),
		.q_key = mad_get_field(fields, IB_PC_DATA_OFFS, IB_CPI_REDIRECT_QKEY_F),
	};
	if (!lid_is_assigned(found.lid) || !found.qp)
		return false;
	*redirect = found;
	return true;
}

struct mad_answer mad_decode_answer(const struct mad_request *request, const uint8_t *mad,
				    size_t length)
{
	struct mad_answer answer = { .error = -EBADMSG };
	void *fields = (void *)mad;
	unsigned int status, code;

	if (length < HEADER_SIZE || !mad_get_field(fields, 0, IB_MAD_RESPONSE_F) ||
	    (int)mad_get_field(fields, 0, IB_MAD_MGMTCLASS_F) !=
		    mad_classes[request->class].number ||
	    mad_get_field(fields, 0, IB_MAD_ATTRID_F) != request->attribute)
		return answer;

	/* In a directed packet the top bit of Status is the direction, so the field is narrower. */
	if (request->class == MAD_DIRECTED)
		status = mad_get_field(fields, 0, IB_DRSMP_STATUS_F);
	else
		status = mad_get_field(fields, 0, IB_MAD_STATUS_F);
	code = status & UMAD_STATUS_INVALID_FIELD_MASK;
	if (status & IB_MAD_STS_BUSY)
		answer.error = -EBUSY;
	else if (code && code != IB_MAD_STS_INV_ATTR_VALUE)
		answer.error = -EOPNOTSUPP;
	else if (status)
		answer.error = -EREMOTEIO;
	if (status || length < mad_classes[request->class].least_length)
		return answer;

	if (request->class == MAD_VENDOR)
		answer.data = vendor_answer(request->question, request->port, mad);
	else
		answer.data = mad + mad_classes[request->class].data_offset;
	if (!answer.data)
		return answer;
	answer.error = 0;
	answer.length = mad + length - answer.data;
	if (request->class == MAD_TABLE)
		answer.record_size =
			(size_t)mad_get_field(fields, 0, IB_SA_ATTROFFS_F) * ATTRIBUTE_OFFSET_UNIT;
	return answer;
}
