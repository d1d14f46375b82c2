# shellcheck shell=bash
# For the scripts that tests/rigs/rdma-vm runs. They change the machine, so they run nowhere else.
[[ -d /run/rdma-vm ]] || { echo "$0: run this with tests/rigs/rdma-vm" >&2 && exit 1; }

# The emulated machine is slow, and systemctl would give up on systemd after 25 s.
export SYSTEMD_BUS_TIMEOUT=180

wait_for() {
	local deadline=$((SECONDS + 180))

	until "$@"; do
		((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2 && return 1; }
		sleep 0.5
	done
}

# Scrape port $1 into the file $OUT/$2, and succeed if the metrics named after them are there.
scrape() {
	local port=$1 file=$OUT/$2 name
	shift 2

	busybox wget -q -O "$file" "http://127.0.0.1:$port/metrics" || return
	for name; do
		grep -q "^${name}[ {]" "$file" || return
	done
}

# Give Podman the image in the archive $1, and the containers.conf $2.
load_image() {
	export CONTAINERS_CONF=$2 CONTAINERS_STORAGE_CONF=/run/storage.conf
	printf '[storage]\ndriver = "vfs"\ngraphroot = "/run/images"\nrunroot = "/run/containers"\n' \
		>"$CONTAINERS_STORAGE_CONF"
	podman load -i "$1"
}

# Run dpkg with an empty database, which spares it the triggers of the host's packages.
package() {
	mkdir -p /run/dpkg
	dpkg --admindir=/run/dpkg --force-depends "$@"
}

ip link add v0 type veth peer name v1
ip link set v1 up
ip link set v0 up
ip address add 192.0.2.1/24 dev v0
rdma link add rxe0 type rxe netdev v0
