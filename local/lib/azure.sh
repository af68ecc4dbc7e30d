# shellcheck shell=bash
# Azurite's blob service with TLS, in the control namespace. The account howdah has the container backups.

AZURE_NAME=howdah.blob.azure.howdah.test
AZURE_PORT=10000

install_azurite() {
  npm install --prefix "$CACHE/azurite" --no-audit --no-fund --ignore-scripts "$AZURITE_PACKAGE" "$AZURE_CLIENT_PACKAGE"
}

has_container() {
  NODE_PATH=$CACHE/azurite/node_modules NODE_EXTRA_CA_CERTS=$PKI/ca.crt KEY=$(<"$STATE/azure/key") "${AS_CLIENT[@]}" node --eval "
    const { ContainerClient, StorageSharedKeyCredential } = require('@azure/storage-blob');
    const login = new StorageSharedKeyCredential('howdah', process.env.KEY);
    new ContainerClient('https://$AZURE_NAME:$AZURE_PORT/backups', login, { retryOptions: { maxTries: 1 } }).createIfNotExists();"
}

start_azure() {
  cached "$CACHE/azurite" "$AZURITE_PACKAGE $AZURE_CLIENT_PACKAGE" install_azurite
  if [[ ! -f $STATE/azure/key ]]; then
    mkdir -p "$STATE/azure/data"
    signed_certificate azure "/CN=$AZURE_NAME" "DNS:$AZURE_NAME"
    openssl rand -base64 32 | tr -d '\n' >"$STATE/azure/key"
  fi
  start_process azure "${IN_CONTROL[@]}" env "AZURITE_ACCOUNTS=howdah:$(<"$STATE/azure/key")" "$(node -p process.execPath)" \
    "$CACHE/azurite/node_modules/.bin/azurite-blob" --blobHost "$CONTROL_IP" --blobPort "$AZURE_PORT" --location "$STATE/azure/data" \
    --cert "$PKI/azure.crt" --key "$PKI/azure.key" --silent --skipApiVersionCheck --disableTelemetry
  await 90 "Azurite; see scripts/local logs azure" has_container
  publish_secret azure --from-file "AZURE_STORAGE_KEY=$STATE/azure/key" --from-file "ca.crt=$PKI/ca.crt"
}
