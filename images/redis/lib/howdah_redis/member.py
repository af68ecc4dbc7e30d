"""What a running server says of itself, in the operator's terms."""

from howdah_redis.group import Address, Group, Json

# Pings and Sentinels' messages keep even an idle replica a little behind.
LEAST_LAG_BYTES = 64 * 1024
# A replica confirms what it has each second.
SILENT_SECONDS = 5


def master_of(info: Json) -> Address:
    return Address(info["master_host"], info["master_port"])


def replicas_of(info: Json) -> list[Json]:
    return [info[f"slave{index}"] for index in range(info["connected_slaves"]) if f"slave{index}" in info]


def in_sync(group: Group, info: Json) -> list[str]:
    answering = (each for each in replicas_of(info) if each["state"] == "online" and each["lag"] <= SILENT_SECONDS)
    return sorted(filter(None, (group.server_at(Address(each["ip"], each["port"])) for each in answering)))


def lags_of(group: Group, info: Json) -> dict[str, int]:
    lags = {
        group.server_at(Address(each["ip"], each["port"])): info["master_repl_offset"] - each["offset"]
        for each in replicas_of(info)
        if each["state"] == "online"
    }
    return {name: lag for name, lag in lags.items() if name and lag > LEAST_LAG_BYTES}


def write_refusal(info: Json) -> str | None:
    if info["aof_enabled"] and info["aof_last_write_status"] != "ok":
        return "AOFNotWritten"
    if info.get("min_slaves_good_slaves") == 0:
        return "NoStandby"
    is_full = 0 < info["maxmemory"] <= info["used_memory"] - info["mem_not_counted_for_evict"]
    return "MemoryFull" if is_full and info["maxmemory_policy"] == "noeviction" else None
