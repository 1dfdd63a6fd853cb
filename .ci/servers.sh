# Sourced by .ci/run, which sets $scratch and $venv. A variable gives the tests each server.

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

create_venv() {  # VERSION: with that Python from PATH, or else from conda-forge
    local python=python$1
    if ! "$python" -c 'import ensurepip, sqlite3, ssl' 2>/dev/null; then
        if ! command -v micromamba >/dev/null; then
            echo "This needs Python $1. Put $python on PATH, with its venv module, or install micromamba." >&2
            return 1
        fi
        micromamba create -q -y -p "$scratch/python" --override-channels -c conda-forge "python=$1"
        python=$scratch/python/bin/python
    fi
    "$python" -m venv "$venv"
}

free_port() {
    "$venv/bin/python" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

postgres_tool() {  # PostgreSQL refuses to run as root
    local bin as=()
    bin=$(ls -d /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
    [ "$(id -u)" != 0 ] || as=(runuser -u postgres --)
    (cd / && "${as[@]}" "$bin/$1" "${@:2}")
}

start_postgresql() {
    local port home=$scratch/postgresql
    port=$(free_port)
    mkdir "$home"
    [ "$(id -u)" != 0 ] || chown postgres "$home"
    postgres_tool initdb -A trust -U postgres -E UTF8 -D "$home/data" >/dev/null
    postgres_tool pg_ctl -s -w -D "$home/data" -l "$home/log" -o "-F -h 127.0.0.1 -p $port -k $home" start
    export WAREHOUSE_TESTS_POSTGRESQL=postgresql://postgres@127.0.0.1:$port/postgres
}

started=()
in_background() {  # NAME PROGRAM ARGUMENT...: in a folder and a process group of its own
    mkdir -p "$scratch/$1"
    setsid env -C "$scratch/$1" "$venv/bin/$2" "${@:3}" >"$scratch/$1/log" 2>&1 </dev/null &
    started+=($!)
    disown
}

start_dask() {
    local port worker local_only=(--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0)
    port=$(free_port)
    export WAREHOUSE_TESTS_DASK=tcp://127.0.0.1:$port
    in_background dask dask scheduler --port "$port" "${local_only[@]}"
    for worker in worker-1 worker-2; do
        in_background $worker dask worker "$WAREHOUSE_TESTS_DASK" --nthreads 1 "${local_only[@]}"
    done
}

start_scrapyd() {
    local port
    port=$(free_port)
    mkdir -p "$scratch/scrapyd"
    printf '[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = %s\npoll_interval = 0.5\n' "$port" \
        >"$scratch/scrapyd/scrapyd.conf"
    in_background scrapyd scrapyd
    export WAREHOUSE_TESTS_SCRAPYD=http://127.0.0.1:$port/
}

start_servers() {
    start_postgresql
    start_dask
    start_scrapyd
}

stop_servers() {
    local group
    for group in "${started[@]}"; do
        kill -KILL -- "-$group" 2>/dev/null || true
    done
    [ ! -e "$scratch/postgresql/data/postmaster.pid" ] ||
        postgres_tool pg_ctl -s -m immediate -D "$scratch/postgresql/data" stop
}
