# shellcheck shell=bash
# Loads every library. The caller sets ROOT to the checkout.
# shellcheck source=settings.sh
source "$ROOT/local/lib/settings.sh"
# shellcheck source=common.sh
source "$ROOT/local/lib/common.sh"
# shellcheck source=steps.sh
source "$ROOT/local/lib/steps.sh"
# shellcheck source=processes.sh
source "$ROOT/local/lib/processes.sh"
# shellcheck source=preflight.sh
source "$ROOT/local/lib/preflight.sh"
# shellcheck source=programs.sh
source "$ROOT/local/lib/programs.sh"
# shellcheck source=images.sh
source "$ROOT/local/lib/images.sh"
# shellcheck source=image-store.sh
source "$ROOT/local/lib/image-store.sh"
# shellcheck source=network.sh
source "$ROOT/local/lib/network.sh"
# shellcheck source=relay.sh
source "$ROOT/local/lib/relay.sh"
# shellcheck source=cgroups.sh
source "$ROOT/local/lib/cgroups.sh"
# shellcheck source=credentials.sh
source "$ROOT/local/lib/credentials.sh"
# shellcheck source=control-plane.sh
source "$ROOT/local/lib/control-plane.sh"
# shellcheck source=storage.sh
source "$ROOT/local/lib/storage.sh"
# shellcheck source=nodes.sh
source "$ROOT/local/lib/nodes.sh"
# shellcheck source=hosts.sh
source "$ROOT/local/lib/hosts.sh"
# shellcheck source=past-releases.sh
source "$ROOT/local/lib/past-releases.sh"
# shellcheck source=versions.sh
source "$ROOT/local/lib/versions.sh"
# shellcheck source=operator.sh
source "$ROOT/local/lib/operator.sh"
# shellcheck source=environment.sh
source "$ROOT/local/lib/environment.sh"
# shellcheck source=status.sh
source "$ROOT/local/lib/status.sh"
# shellcheck source=s3.sh
source "$ROOT/local/lib/s3.sh"
# shellcheck source=azure.sh
source "$ROOT/local/lib/azure.sh"
# shellcheck source=registries.sh
source "$ROOT/local/lib/registries.sh"
# shellcheck source=image-tests.sh
source "$ROOT/local/lib/image-tests.sh"
# shellcheck source=old-host.sh
source "$ROOT/local/lib/old-host.sh"
# shellcheck source=up.sh
source "$ROOT/local/lib/up.sh"
# shellcheck source=down.sh
source "$ROOT/local/lib/down.sh"
