# shellcheck shell=bash disable=SC2034
# Paths, addresses and versions.

if ((EUID == 0)); then
  CACHE=${HOWDAH_CACHE:-/var/cache/howdah}
else
  CACHE=${HOWDAH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/howdah}
fi
STATE=$CACHE/cluster # In the cache, because the nodes hard-link their images from it.
LOGS=$CACHE/logs
RUN=/run/howdah-local # Fixed, like the namespaces' names: a machine has one cluster.
LOCK=/run/howdah-local.lock

CONDA_PACKAGES=(kubernetes-{server,node,client}'=1.34' 'kubernetes-helm=4' coredns shellcheck ruff)
MYPY_PACKAGES=('python=3.13' mypy types-psycopg2 types-psutil prometheus_client)
NODE_PACKAGE='nodejs=24'
RELEASE_PACKAGES=('nodejs=20' lua 'kubernetes-helm=3' 'kubernetes-server=1.30') # The oldest that users may have.
PYTHON_CLIENT_PACKAGES=('python=3.13' psycopg psycopg2 'sqlalchemy=2' asyncpg)
S3_PACKAGE='seaweedfs=4.18'
AZURITE_PACKAGE=azurite@3.35.0 # The last for Node.js 20.
AZURE_CLIENT_PACKAGE=@azure/storage-blob@12.28.0
VERDACCIO_PACKAGE=verdaccio@6
OLD_POSTGRES_PACKAGE='postgresql=14'
POSTGRES_16_PACKAGE='postgresql=16'
PROMETHEUS_PACKAGE='prometheus=2'
DEBIAN_SUITE=trixie
DEBIAN_VARIANT=minbase
CONDA_BIN=$CACHE/conda-programs/bin
DEBIAN_ROOT=$CACHE/debian-programs
DEBIAN_HOST_ROOT=$CACHE/host-programs
CLIENT_BIN=$CACHE/bin

NODES=(n1 n2 n3 n4)
SPARE_NODE=n4 # For tests to break. It runs only if asked for, and has a taint.
HOSTS=(h1 h2 h3 h4)
CONTROL_NETNS=howdah-control
CONTROL_IP=10.77.0.1
POD_CIDR=10.244.0.0/16
SERVICE_CIDR=10.96.0.0/16
API_SERVICE_IP=10.96.0.1
API_PORT=16443

PKI=$STATE/pki
ADMIN_KUBECONFIG=$STATE/kubeconfig
OPERATOR_NAMESPACE=howdah-system
# Kubernetes and the runtimes take a third of the tests' CPU time. This buys some of it back with memory.
GO_GARBAGE_PERCENT=400
SYSTEM_PATH=$DEBIAN_ROOT/usr/bin:$DEBIAN_ROOT/usr/sbin:/usr/sbin:/usr/bin:/sbin:/bin
