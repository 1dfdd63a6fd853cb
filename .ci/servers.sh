# Sourced by .ci/run, which sets $scratch. Each server's address goes to the tests in a variable.

install_programs() {
    local missing=() sudo=() package
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ "${#missing[@]}" -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
}

free_port() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

postgres_tool() {  # PostgreSQL refuses to run as root
    local bin as=()
    bin=$(ls -d /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
    [ "$(id -u)" != 0 ] || as=(runuser -u postgres --)
    (cd / && "${as[@]}" "$bin/$1" "${@:2}")
}

start_servers() {
    local port home=$scratch/postgresql
    port=$(free_port)
    mkdir "$home"
    [ "$(id -u)" != 0 ] || chown postgres "$home"
    postgres_tool initdb -A trust -U postgres -E UTF8 -D "$home/data" >/dev/null
    postgres_tool pg_ctl -s -w -D "$home/data" -l "$home/log" -o "-F -h 127.0.0.1 -p $port -k $home" start
    export WAREHOUSE_TESTS_POSTGRESQL=postgresql://postgres@127.0.0.1:$port/postgres
}

stop_servers() {
    [ ! -e "$scratch/postgresql/data/postmaster.pid" ] ||
        postgres_tool pg_ctl -s -m immediate -D "$scratch/postgresql/data" stop
}
